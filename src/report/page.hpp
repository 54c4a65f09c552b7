#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

namespace tacit::report {

/// An HTML file, written as it is made so that its pictures need not stay in memory. Readers see the old page until
/// finish() is called. Arguments are plain text unless their name says `html`. A failure to write is an InputError.
class Page {
 public:
  explicit Page(std::filesystem::path path);
  Page(const Page&) = delete;
  Page& operator=(const Page&) = delete;
  ~Page();

  void start(std::string_view title, std::string_view subtitle_html);
  void heading(std::string_view text);
  /// Small print that explains what is shown.
  void remark(std::string_view text);
  /// Something that went wrong, in the run or with its files.
  void warning(std::string_view text);
  /// The first few of many.
  void warnings(const std::vector<std::string>& texts);
  void add(std::string_view html);
  void finish();

 private:
  [[noreturn]] void fail(int error_number) const;

  std::filesystem::path path_;
  std::filesystem::path draft_;
  std::ofstream stream_;
};

}  // namespace tacit::report
