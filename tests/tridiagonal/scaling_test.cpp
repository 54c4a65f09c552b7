// Scaling a row changes no unknown, and scaling a column only its own. The norm of a residual is blind to both, so
// these tests undo the scaling and judge the answer by the system as it was. Powers of two keep that exact.
#include "harness.hpp"
#include "support/property.hpp"

namespace tacit::tridiagonal_test {
namespace {

using Factors = std::vector<double>;

struct Scaling {
  Factors rows;
  Factors columns;

  explicit Scaling(Index n) : rows(n, 1.0), columns(n, 1.0) {}

  System applied_to(System system) const {
    const Index n = std::ssize(system);
    for (Index i = 0; i < n; ++i) {
      const Equation& row = system[i];
      system[i] = {row.lower * rows[i] * columns[(i + n - 1) % n], row.diagonal * rows[i] * columns[i],
                   row.upper * rows[i] * columns[(i + 1) % n], row.rhs * rows[i]};
    }
    return system;
  }
};

struct Trial {
  System system;
  char type = 'd';
  bool periodic = true;
  Index count = 1;  ///< Of copies.
  bool interleaved = false;
  bool with_plan = false;
  unsigned flags = 0;

  Batch batch_of(const System& rows) const {
    return {std::vector(count, rows), type,
            interleaved ? Layout::interleaved(count) : Layout::contiguous(std::ssize(rows)), periodic};
  }

  testing::AssertionResult survives(const Scaling& scaling, Processor processor) const {
    const Batch plain = batch_of(system);
    Batch scaled = batch_of(scaling.applied_to(system));
    const Report report = with_plan ? solve_with_plan(processor, scaled, flags) : solve(processor, scaled, flags);
    if (report.status != TACIT_GTSV_OK) return testing::AssertionFailure() << "the status is " << report.status;
    Numbers& x = scaled.arrays[3];
    for (Index s = 0; s < count; ++s) {
      for (Index i = 0; i < plain.n; ++i) x.set(plain.at(s, i), x.get(plain.at(s, i)) * scaling.columns[i]);
    }
    return is_solved(plain, scaled) << " by the methods " << report.methods;
  }
};

Trial any_trial() {
  seed_uniform(any_of(0, 1 << 20));
  const char type = all_types[any_of(0, 3)];
  const Index n = any_of(0, 9) == 0 ? any_of(2048, 5000) : any_of(1, any_flag() ? 6 : 200);
  const System system = n > 200 || any_flag() ? dominant_system(n) : general_system(n);
  return {.system = is_real(type) ? system : with_phases(system),
          .type = type,
          .periodic = any_of(0, 3) > 0,
          .count = n > 200 || any_flag() ? 1 : any_of(2, n > 20 ? 20 : 150),
          .interleaved = any_flag(),
          .with_plan = any_flag()};
}

/// So far from 1 that a product of `factors` of them is still within the range of the type.
double any_tiny(char type, int factors) {
  const Index most = (is_single(type) ? 100 : 980) / factors;
  return std::ldexp(
      1.0, -static_cast<int>(any_of(std::min<Index>(most, 16), any_flag() ? most : std::min<Index>(most, 70))));
}

/// Half the time next to a corner.
Index any_place(Index n) { return any_flag() ? any_of(0, n - 1) : (2 * n + any_of(-2, 1)) % n; }

/// Strictly dominant by rows, whose sizes vary. Like the next two, it looks a little scaled before it is.
System uneven_rows(Index n) {
  return make_system(n, [](Index) {
    const double lower = uniform();
    const double upper = uniform();
    return Equation{lower, std::copysign(std::abs(lower) + std::abs(upper) + 0.5, uniform()), upper};
  });
}

System uneven_columns(Index n) {
  const System rows = uneven_rows(n);
  return make_system(n, [&](Index i) {
    return Equation{rows[(i + n - 1) % n].upper, rows[i].diagonal, rows[(i + 1) % n].lower};
  });
}

/// In a random medium. Barely dominant, or else the equation of a wave.
System uneven_diffusion(Index n, double dominance) {
  Factors conductances(n);
  for (double& conductance : conductances) conductance = 1.5 + uniform();
  return make_system(n, [&](Index i) {
    const double capacity = 1.5 + uniform();
    const double lower = conductances[i] / capacity;
    const double upper = conductances[(i + 1) % n] / capacity;
    return Equation{-lower, dominance * (lower + upper), -upper};
  });
}

/// Often long, since what tells rows from columns may lie in one place, and what misleads lies everywhere.
Trial any_uneven_trial() {
  seed_uniform(any_of(0, 1 << 20));
  const char type = all_types[any_of(0, 3)];
  const Index n = any_flag() ? any_of(1000, 5000) : any_of(2, 400);
  const System system =
      any_flag() ? (any_flag() ? uneven_rows(n) : uneven_columns(n)) : uneven_diffusion(n, any_flag() ? 1.01 : 0.95);
  return {.system = is_real(type) ? system : with_phases(system),
          .type = type,
          .periodic = any_flag(),
          .with_plan = any_flag(),
          .flags = any_flag() ? 0U : unsigned{TACIT_GTSV_PIVOTING}};
}

enum class Grading { ramp, tent, step };

/// From 1 to 2^exponent, starting at `first`.
Factors graded(Index n, Grading grading, double exponent, Index first = 0) {
  Factors factors(n);
  for (Index i = 0; i < n; ++i) {
    const double ramp = static_cast<double>(i) / static_cast<double>(n);
    const double height = grading == Grading::ramp   ? ramp
                          : grading == Grading::tent ? std::abs(2 * ramp - 1)
                                                     : static_cast<double>(ramp < 0.5);
    factors[(first + i) % n] = std::exp2(std::round(exponent * height));
  }
  return factors;
}

template <class Scale>
void check_scalings(Processor processor, Scale scale, Trial (*make_trial)() = any_trial) {
  check_property([&] {
    const Trial trial = make_trial();
    Scaling scaling(std::ssize(trial.system));
    scale(scaling, std::ssize(trial.system), trial.type);
    const testing::AssertionResult solved = trial.survives(scaling, processor);
    if (!solved) RC_FAIL(solved.message());
  });
}

TEST_P(OnEach, ScalingOfOneColumnAndOneRowDoesNoHarm) {
  check_scalings(GetParam(), [](Scaling& scaling, Index n, char type) {
    const bool with_row = any_flag();
    scaling.columns[any_place(n)] = any_tiny(type, with_row ? 2 : 1);
    if (with_row) scaling.rows[any_place(n)] = any_tiny(type, 2);
  });
}

TEST_P(OnEach, ScalingOfARunOfColumnsOrRowsDoesNoHarm) {
  for (Factors Scaling::*lines : {&Scaling::columns, &Scaling::rows}) {
    check_scalings(GetParam(), [&](Scaling& scaling, Index n, char type) {
      const double factor = any_flag() ? any_tiny(type, 1) : 1 / any_tiny(type, 1);
      const Index first = any_place(n);
      for (Index k = any_flag() ? 0 : any_of(0, n - 1); k >= 0; --k) (scaling.*lines)[(first + k) % n] = factor;
    });
  }
}

TEST_P(OnEach, ScalingOfEveryColumnOrRowDoesNoHarm) {
  for (Factors Scaling::*lines : {&Scaling::columns, &Scaling::rows}) {
    check_scalings(GetParam(), [&](Scaling& scaling, Index /*n*/, char type) {
      const double exponent = std::log2(any_tiny(type, 2));
      for (double& factor : scaling.*lines) factor = std::exp2(std::round(exponent * uniform()));
    });
  }
}

TEST_P(OnEach, ScalingOfGradedColumnsOrRowsDoesNoHarm) {
  for (Factors Scaling::*lines : {&Scaling::columns, &Scaling::rows}) {
    const auto grade = [&](Scaling& scaling, Index n, char type) {
      const double exponent = any_flag() ? -std::log2(any_tiny(type, 1)) : static_cast<double>(any_of(4, 20));
      const auto grading = static_cast<Grading>(any_of(0, 2));
      scaling.*lines = graded(n, grading, any_flag() ? exponent : -exponent, any_flag() ? 0 : any_place(n));
    };
    check_scalings(GetParam(), grade);
    check_scalings(GetParam(), grade, any_uneven_trial);
  }
}

TEST_P(OnEach, ScalingThatJumpsAtTheCornerOfALongSystemDoesNoHarm) {
  constexpr Index n = 5000;
  for (const char type : all_types) {
    for (const double exponent : {-20, 12, 54}) {
      for (const bool of_rows : {false, true}) {
        Scaling scaling(n);
        (of_rows ? scaling.rows : scaling.columns) = graded(n, Grading::ramp, exponent);
        const Trial trial{.system = of_rows ? uneven_columns(n) : uneven_rows(n),
                          .type = type,
                          .flags = of_rows ? unsigned{TACIT_GTSV_PIVOTING} : 0U};
        EXPECT_TRUE(trial.survives(scaling, GetParam())) << (of_rows ? "rows" : "columns") << " by 2^" << exponent;
      }
    }
  }
}

TEST_P(OnEach, ScalingOfRowsByLittleDoesNoHarmToPivoting) {
  for (const char type : all_types) {
    for (Index n = 8; n < 40; ++n) {
      Scaling scaling(n);
      scaling.rows = graded(n, Grading::step, -8);
      const Trial trial{.system = constant_system(n, -2, 2.5, -0.3), .type = type, .flags = TACIT_GTSV_PIVOTING};
      EXPECT_TRUE(trial.survives(scaling, GetParam()));
    }
  }
}

TEST_P(OnEach, ScalingOfAnyColumnDoesNoHarmToElimination) {
  for (const char type : all_types) {
    for (Index column = 0; column < 16; ++column) {
      Scaling scaling(16);
      scaling.columns[column] = 0x1p-56;
      const Trial trial{.system = constant_system(16, 1, 4, 1), .type = type, .flags = TACIT_GTSV_THOMAS};
      EXPECT_TRUE(trial.survives(scaling, GetParam())) << "column " << column;
    }
  }
}

TEST_P(OnEach, ScalingOfAJointsColumnDoesNoHarm) {
  constexpr Index n = 2100;
  for (const Index column : {Index{0}, n - 1}) {  // which are joints of any partition
    Scaling scaling(n);
    scaling.columns[column] = 0x1p-100;
    const Trial trial{.system = constant_system(n, 1, 4, 1), .type = 's', .periodic = false};
    EXPECT_TRUE(trial.survives(scaling, GetParam())) << "column " << column;
  }
}

TEST_P(OnEach, ScalingHidesNoSingularMatrix) {
  check_property([&] {
    const Index n = any_of(2, 100);
    const char type = all_types[any_of(0, 3)];
    Scaling scaling(n);
    Factors& lines = any_flag() ? scaling.rows : scaling.columns;
    lines[any_place(n)] = any_tiny(type, 2);
    if (any_flag()) lines = graded(n, static_cast<Grading>(any_of(0, 2)), std::log2(any_tiny(type, 2)));
    Batch batch(scaling.applied_to(constant_system(n, -0.3, 0.6, -0.3)), type, true);
    RC_ASSERT(solve(GetParam(), batch).status == int{TACIT_GTSV_SINGULAR});
  });
}

}  // namespace
}  // namespace tacit::tridiagonal_test
