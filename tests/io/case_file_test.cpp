#include "io/case_file.hpp"

#include <numbers>

#include "core/errors.hpp"
#include "io/csv.hpp"
#include "support/property.hpp"

namespace tacit {
namespace {

Formula of_x_and_t(const std::string& text) { return {text, {"x", "t"}, {{"e", 2}}}; }

TEST(Formula, AProductOfProfileAndAmplitudeComesApart) {
  for (const char* text :
       {"6*x*(1-x)/2^2 * sin(t)^2", "-x*1e-3/t*-2", "x^-2*t", "t + 1", "x - 1", "min(t, 1)*(x < 1 ? 2 : 3)"}) {
    Formula whole = of_x_and_t(text);
    auto factors = whole.separate("t");
    ASSERT_TRUE(factors) << text;
    EXPECT_FALSE(factors->first.uses("x") || factors->second.uses("t")) << text;
    EXPECT_NEAR(factors->first({0, 0.7}) * factors->second({0.3, 0}), whole({0.3, 0.7}), 1e-14) << text;
  }
}

TEST(Formula, AnythingElseDoesNot) {
  for (const char* text : {"sin(x*t)", "x*t + 1", "2*e-x*t", "x*t < 1", "t < 1 ? 0 : x*2", "x^t"}) {
    EXPECT_FALSE(of_x_and_t(text).separate("t")) << text;
  }
}

TEST(Formula, RefusesWhatMuparserWouldMisread) {
  for (const char* text : {"x = 1", "0,5", "", "2x"}) EXPECT_THROW(of_x_and_t(text), FormulaError) << text;
  EXPECT_EQ(of_x_and_t("x <= 1 && t == 2")({1, 2}), 1);
}

TEST(CaseFile, ConstantsUseEachOtherInAnyOrder) {
  const CaseFile file("a = 'b + c'\n[constants]\nb = '2*c'\nc = 'pi'", "f.toml");
  EXPECT_DOUBLE_EQ(file["a"].number(), 3 * std::numbers::pi);
}

TEST(CaseFile, OverridesReachEntriesByNameAndSurviveInTheText) {
  const CaseFile file("[[list]]\nname = 'a.b'\nv = 1", "f.toml",
                      {"list.a.b.v=0.30000000000000004", "new.word=two words"});
  const CaseFile again(file.text(), "g.toml");
  EXPECT_EQ(again["list"].items()[0]["v"].number(), 0.1 + 0.2);
  EXPECT_EQ(again["new"]["word"].text(), "two words");
  EXPECT_EQ(file["new"]["word"].remark("is odd"), R"(f.toml (--set): new.word = "two words" is odd)");
}

TEST(CaseFile, DotsAndBracketsInTextAreNotNesting) {
  const std::string noise(40, '[');
  EXPECT_EQ(CaseFile("a = '''\n'" + noise + "''' # " + noise + "\nb = \"\\\"" + noise + "\"", "f")["b"].text(),
            '"' + noise);
}

TEST(CaseFile, AnyTextIsReadOrRefused) {
  check_property([] {
    std::string text = "[constants]\na = 1\nb = \"a*(2 + a)\"\n[[t]]\nu = {v = [1, 2.5, true]}\n";
    for (Index edits = any_of(1, 4); edits > 0; --edits)
      text[any_of(0, std::ssize(text) - 1)] = static_cast<char>(any_of(0, 255));
    try {
      RC_ASSERT(CaseFile(text, "f.toml").text() == text);
    } catch (const InputError& error) {
      RC_ASSERT(std::string(error.what()).starts_with("f.toml:"));
    }
  });
}

TEST(Csv, QuotesNamesAndKeepsEveryDigit) {
  EXPECT_EQ(csv_header({"a", "b,\"c\""}), "a,\"b,\"\"c\"\"\"\n");
  EXPECT_EQ(csv_row(std::vector{1e6, 0.1 + 0.2}), "1000000,0.30000000000000004\n");
}

}  // namespace
}  // namespace tacit
