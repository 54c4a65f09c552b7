#pragma once

#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tacit {

using Constants = std::map<std::string, double>;

/// Its text completes a sentence that starts with the formula.
class FormulaError : public std::runtime_error {
 public:
  explicit FormulaError(const std::string& problem, std::string name = {})
      : std::runtime_error(problem), unknown_name(std::move(name)) {}

  std::string unknown_name;  ///< If that is the problem.
};

/// An expression in muparser's syntax, or just a number. A copy may be used on another thread; one object may not.
class Formula {
 public:
  Formula();
  explicit Formula(double value);
  /// Throws a FormulaError.
  Formula(std::string text, std::vector<std::string> variables, Constants constants);
  Formula(const Formula& other);
  Formula(Formula&& other) noexcept;
  Formula& operator=(Formula other) noexcept;
  ~Formula();

  /// The values are those of the variables, in the order given to the constructor.
  double operator()(std::initializer_list<double> values);

  bool uses(std::string_view variable) const;
  /// The value, if no variable is used.
  std::optional<double> constant() const;

  /// If this is a product of a function of `variable` alone and one of the others alone: those two, in that order.
  std::optional<std::pair<Formula, Formula>> separate(std::string_view variable) const;

  /// Whether formulas have a function or a constant of this name already.
  static bool is_built_in(const std::string& name);

 private:
  struct Compiled;

  double value_ = 0;
  std::unique_ptr<Compiled> compiled_;
};

}  // namespace tacit
