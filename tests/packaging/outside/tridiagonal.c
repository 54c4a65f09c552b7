#include <stdio.h>
#include <tacit/tridiagonal.h>

int main(void) {
  const double lower[] = {0, 1, 1};
  const double diagonal[] = {4, 4, 4};
  const double upper[] = {1, 1, 0};
  double x[] = {6, 12, 14};
  const int status = tacit_dgtsv_batch(3, 1, lower, diagonal, upper, x, 1, 3, 0);
  printf("%g %g %g\n", x[0], x[1], x[2]);
  return status;
}
