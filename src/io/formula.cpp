#include "io/formula.hpp"

#include <fmt/format.h>
#include <muParser.h>

#include <algorithm>
#include <cctype>
#include <numbers>

#include "core/text.hpp"

namespace tacit {
namespace {

/// muparser would take `x = 1` for an assignment, where a comparison was meant.
bool has_assignment(std::string_view text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool starts_comparison = std::string_view("<>!=").find(text[i]) != std::string_view::npos;
    if (starts_comparison && text.substr(i + 1, 1) == "=") {
      ++i;
    } else if (text[i] == '=') {
      return true;
    }
  }
  return false;
}

/// Whether the + or − at `place` joins two terms. It may also be a sign, or stand in a number such as 1e-3.
bool joins_terms(std::string_view text, std::size_t place) {
  std::string_view before = text.substr(0, place);
  before = before.substr(0, before.find_last_not_of(" \t") + 1);
  if (before.empty() || std::string_view("*/^").find(before.back()) != std::string_view::npos) return false;
  const std::string_view token = before.substr(before.find_last_of(" \t()*/^+-") + 1);
  const bool is_number = !token.empty() && (std::isdigit(token.front()) != 0 || token.front() == '.');
  return !(is_number && std::tolower(token.back()) == 'e');
}

/// The factors of a product, each with its * or / in front. Anything else is a single factor.
std::vector<std::string> factors_of(const std::string& text) {
  std::vector<std::string> factors{"*"};
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    depth += (letter == '(' ? 1 : 0) - (letter == ')' ? 1 : 0);
    if (depth == 0) {
      const bool is_sum = (letter == '+' || letter == '-') && joins_terms(text, i);
      if (is_sum || std::string_view("?<>=&|").find(letter) != std::string_view::npos) return {"*(" + text + ")"};
      if (letter == '*' || letter == '/') factors.emplace_back();
    }
    factors.back() += letter;
  }
  return factors;
}

}  // namespace

struct Formula::Compiled {
  Compiled(std::string formula, std::vector<std::string> names, Constants known)
      : text(std::move(formula)), variables(std::move(names)), constants(std::move(known)), values(variables.size()) {
    if (has_assignment(text)) throw FormulaError("has a single =; write == to compare");
    try {
      compile();
    } catch (const mu::Parser::exception_type& error) {
      std::string reason = printable(error.GetMsg());
      if (reason.ends_with('.')) reason.pop_back();
      throw FormulaError(
          fmt::format("is not a formula ({}); mend it, writing products with * and powers with ^", reason));
    }
    if (parser.GetNumResults() != 1) throw FormulaError("has a comma outside a function; write decimals with a point");
  }

  void compile() {
    for (const char* name : {"pi", "_pi"}) parser.DefineConst(name, std::numbers::pi);
    parser.DefineFun(
        "mod", +[](double value, double period) { return value - period * std::floor(value / period); });
    for (const auto& [name, value] : constants) parser.DefineConst(name, value);
    for (std::size_t i = 0; i < variables.size(); ++i) parser.DefineVar(variables[i], &values[i]);
    parser.SetExpr(text);
    for (const auto& [name, address] : parser.GetUsedVar()) {
      if (address == nullptr) refuse_name(name);
      used.push_back(name);
    }
    parser.Eval();
  }

  [[noreturn]] void refuse_name(const std::string& name) const {
    std::vector<std::string> known = variables;
    known.emplace_back("pi");
    for (const auto& constant : constants) known.push_back(constant.first);
    throw FormulaError(fmt::format("uses the unknown name {}; use {}, or define it in [constants]", printable(name),
                                   printable(one_of(known), 200)),
                       name);
  }

  std::string text;
  std::vector<std::string> variables;
  Constants constants;
  std::vector<double> values;
  std::vector<std::string> used;
  mu::Parser parser;
};

Formula::Formula() = default;
Formula::Formula(double value) : value_(value) {}

Formula::Formula(std::string text, std::vector<std::string> variables, Constants constants)
    : compiled_(std::make_unique<Compiled>(std::move(text), std::move(variables), std::move(constants))) {
  if (compiled_->used.empty()) value_ = std::exchange(compiled_, nullptr)->parser.Eval();
}

Formula::Formula(const Formula& other) : value_(other.value_) {
  if (const Compiled* source = other.compiled_.get()) {
    compiled_ = std::make_unique<Compiled>(source->text, source->variables, source->constants);
  }
}

Formula::Formula(Formula&& other) noexcept = default;
Formula::~Formula() = default;

Formula& Formula::operator=(Formula other) noexcept {
  value_ = other.value_;
  compiled_ = std::move(other.compiled_);
  return *this;
}

double Formula::operator()(std::initializer_list<double> values) {
  if (!compiled_) return value_;
  std::copy_n(values.begin(), std::min(values.size(), compiled_->values.size()), compiled_->values.begin());
  return compiled_->parser.Eval();
}

bool Formula::uses(std::string_view variable) const {
  return compiled_ && std::find(compiled_->used.begin(), compiled_->used.end(), variable) != compiled_->used.end();
}

std::optional<double> Formula::constant() const { return compiled_ ? std::nullopt : std::optional(value_); }

std::optional<std::pair<Formula, Formula>> Formula::separate(std::string_view variable) const {
  if (!uses(variable)) return std::pair(Formula(1), *this);
  const auto compile = [&](const std::string& text) {
    return Formula(text, compiled_->variables, compiled_->constants);
  };
  std::string with = "1";
  std::string without = "1";
  for (const std::string& factor : factors_of(compiled_->text)) {
    const Formula alone = compile(factor.substr(1));
    if (alone.uses(variable) && alone.compiled_->used.size() > 1) return std::nullopt;
    (alone.uses(variable) ? with : without) += factor;
  }
  return std::pair(compile(with), compile(without));
}

bool Formula::is_built_in(const std::string& name) {
  const mu::Parser parser;
  return name == "pi" || parser.GetFunDef().contains(name) || parser.GetConst().contains(name);
}

}  // namespace tacit
