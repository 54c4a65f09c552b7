#include "tridiagonal/scratch.hpp"

#include <sys/mman.h>

#include <memory>
#include <new>
#include <vector>

namespace tacit::tridiagonal {
namespace {

constexpr Index huge_page = Index{2} << 20;
constexpr Index most_bytes_kept = Index{16} << 20;

struct FreePages {
  void operator()(void* pages) const { operator delete (pages, std::align_val_t{huge_page}); }
};

struct Loan {
  std::unique_ptr<void, FreePages> pages;
  Index bytes = 0;
};

/// Loans nest, so the one at each depth can be kept for the next call.
struct LoanStore {
  std::vector<Loan> loans;
  std::size_t depth = 0;
};

thread_local LoanStore loan_store;

}  // namespace

void* Scratch::borrow(Index bytes) {
  LoanStore& store = loan_store;
  if (store.depth == store.loans.size()) store.loans.emplace_back();
  Loan& loan = store.loans[store.depth];
  if (loan.bytes < bytes) {
    loan = {};
    const Index rounded = round_up(bytes, huge_page);
    loan.pages.reset(operator new (rounded, std::align_val_t{huge_page}));
    loan.bytes = rounded;
    madvise(loan.pages.get(), rounded, MADV_HUGEPAGE);
  }
  ++store.depth;
  return loan.pages.get();
}

void Scratch::give_back() {
  Loan& loan = loan_store.loans[--loan_store.depth];
  if (loan.bytes > most_bytes_kept) loan = {};
}

}  // namespace tacit::tridiagonal
