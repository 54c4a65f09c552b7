/* Tridiagonal solvers for CPUs and GPUs. docs/tridiagonal.md has the methods and examples.
 *
 * Row i of a system reads  lower[i] x[i-1] + diagonal[i] x[i] + upper[i] x[i+1] = rhs[i],  and x replaces rhs.
 * The letter in a name is LAPACK's: s and d for float and double, c and z for their complex forms. Strides count
 * elements. No call prints, aborts or throws, and all may be made from several threads at once. */
#ifndef TACIT_TRIDIAGONAL_H
#define TACIT_TRIDIAGONAL_H

#include <stdint.h>

#ifdef __cplusplus
#include <complex>
typedef std::complex<float> tacit_complex_float;
typedef std::complex<double> tacit_complex_double;
extern "C" {
#else
typedef float _Complex tacit_complex_float;
typedef double _Complex tacit_complex_double;
#endif

/* Rises when something is added here. Nothing is ever taken away or changed. */
#define TACIT_GTSV_VERSION 1

/* ---- Flags, statuses and reports ---- */

/* lower[0] multiplies x[n-1], and upper[n-1] multiplies x[0]. Otherwise the values of both are ignored. */
#define TACIT_PERIODIC 1U

/* The methods. Naming one in the flags forces it, on the caller's word that it is stable for these matrices. */
#define TACIT_GTSV_THOMAS 0x10U
#define TACIT_GTSV_CYCLIC_REDUCTION 0x20U /* on a GPU only */
#define TACIT_GTSV_DECOUPLED 0x40U
#define TACIT_GTSV_PARTITION 0x80U
#define TACIT_GTSV_PIVOTING 0x100U

/* Lets a host call start up to 1023 threads. They change no bit of the answer. Without it, none is started. */
#define TACIT_GTSV_THREADS(count) ((unsigned)(count) << 16)

enum tacit_gtsv_status {
  TACIT_GTSV_OK = 0,
  /* Of one system, whose right side is then unspecified. The other systems are solved. */
  TACIT_GTSV_SINGULAR = 1,
  TACIT_GTSV_NOT_FINITE = 2,
  TACIT_GTSV_UNFIT_METHOD = 3,
  /* Of the call, which has changed nothing. */
  TACIT_GTSV_NULL_POINTER = 4,
  TACIT_GTSV_BAD_SIZE = 5,
  TACIT_GTSV_BAD_STRIDE = 6,
  TACIT_GTSV_OVERLAP = 7,
  TACIT_GTSV_BAD_FLAGS = 8,
  TACIT_GTSV_WRONG_PLAN = 9,
  TACIT_GTSV_BAD_WORKSPACE = 10,
  /* Of the machine. */
  TACIT_GTSV_NO_MEMORY = 11,
  TACIT_GTSV_NO_DEVICE = 12,
  TACIT_GTSV_DEVICE_ERROR = 13
};

typedef struct tacit_gtsv_report {
  int status;
  unsigned methods;  /* all that gave a system its answer */
  int64_t first_bad; /* the system that the status is about, or -1 */
  int64_t overlap;   /* the most rows by which a decoupled partition was extended on either side */
  int64_t reserved[4];
} tacit_gtsv_report;

/* A sentence, in static storage. */
const char* tacit_gtsv_status_text(int status);

/* Of this thread's last call that returned a status. */
tacit_gtsv_report tacit_gtsv_last_report(void);

/* ---- A matrix for each system ---- */

/* Solves `count` systems of `n` rows. Row i of system s is at [s*system_stride + i*row_stride] in all four arrays.
 * With no method in the flags, the answer is right for every system that is not singular. */
int tacit_sgtsv_batch(int64_t n, int64_t count, const float* lower, const float* diagonal, const float* upper,
                      float* rhs, int64_t row_stride, int64_t system_stride, unsigned flags);
int tacit_dgtsv_batch(int64_t n, int64_t count, const double* lower, const double* diagonal, const double* upper,
                      double* rhs, int64_t row_stride, int64_t system_stride, unsigned flags);
int tacit_cgtsv_batch(int64_t n, int64_t count, const tacit_complex_float* lower, const tacit_complex_float* diagonal,
                      const tacit_complex_float* upper, tacit_complex_float* rhs, int64_t row_stride,
                      int64_t system_stride, unsigned flags);
int tacit_zgtsv_batch(int64_t n, int64_t count, const tacit_complex_double* lower, const tacit_complex_double* diagonal,
                      const tacit_complex_double* upper, tacit_complex_double* rhs, int64_t row_stride,
                      int64_t system_stride, unsigned flags);

/* ---- Plans: matrices that are factored once ---- */

typedef struct tacit_gtsv_plan tacit_gtsv_plan;

/* Factors `count` matrices in host memory, laid out as above, and keeps no pointer to them. The flags may hold
 * TACIT_PERIODIC, and TACIT_GTSV_THOMAS or TACIT_GTSV_PIVOTING. A bad matrix is reported, and the plan still serves the
 * others; after any other failure *plan is null. */
int tacit_sgtsv_plan(tacit_gtsv_plan** plan, int64_t n, int64_t count, const float* lower, const float* diagonal,
                     const float* upper, int64_t row_stride, int64_t system_stride, unsigned flags);
int tacit_dgtsv_plan(tacit_gtsv_plan** plan, int64_t n, int64_t count, const double* lower, const double* diagonal,
                     const double* upper, int64_t row_stride, int64_t system_stride, unsigned flags);
int tacit_cgtsv_plan(tacit_gtsv_plan** plan, int64_t n, int64_t count, const tacit_complex_float* lower,
                     const tacit_complex_float* diagonal, const tacit_complex_float* upper, int64_t row_stride,
                     int64_t system_stride, unsigned flags);
int tacit_zgtsv_plan(tacit_gtsv_plan** plan, int64_t n, int64_t count, const tacit_complex_double* lower,
                     const tacit_complex_double* diagonal, const tacit_complex_double* upper, int64_t row_stride,
                     int64_t system_stride, unsigned flags);

/* Takes null too. */
void tacit_gtsv_plan_destroy(tacit_gtsv_plan* plan);

/* Groups of right sides. Row i of side s of group g is at [g*group_stride + s*side_stride + i*row_stride], and a report
 * calls that side system g*count + s. Group g takes matrix first_matrix + g; a plan of one matrix serves all groups. */
typedef struct tacit_gtsv_sides {
  int64_t count; /* in each group */
  int64_t row_stride;
  int64_t side_stride;
  int64_t groups;
  int64_t group_stride;
  int64_t first_matrix;
} tacit_gtsv_sides;

/* The letter is that of the right sides: a real plan also serves complex ones of its precision. The bits of an answer
 * depend on its matrix and its right side alone. The flags may hold TACIT_GTSV_THREADS. */
int tacit_sgtsv_solve(const tacit_gtsv_plan* plan, float* rhs, const tacit_gtsv_sides* sides, unsigned flags);
int tacit_dgtsv_solve(const tacit_gtsv_plan* plan, double* rhs, const tacit_gtsv_sides* sides, unsigned flags);
int tacit_cgtsv_solve(const tacit_gtsv_plan* plan, tacit_complex_float* rhs, const tacit_gtsv_sides* sides,
                      unsigned flags);
int tacit_zgtsv_solve(const tacit_gtsv_plan* plan, tacit_complex_double* rhs, const tacit_gtsv_sides* sides,
                      unsigned flags);

/* ---- On a GPU ---- */

/* The solves below take arrays in the memory of the current device. They queue kernels, allocate nothing, wait for
 * nothing, and can be captured in a CUDA Graph. So their status covers the arguments and the launches; what the kernels
 * find out is left in the workspace. */
typedef struct tacit_gtsv_queue {
  void* stream;    /* a cudaStream_t */
  void* workspace; /* device memory, aligned to 16 bytes, for one call at a time; its content need not be set */
  int64_t workspace_bytes;
} tacit_gtsv_queue;

/* The workspace that a plan's solve needs for its report. It also takes a null one, and then reports nothing. */
#define TACIT_GTSV_REPORT_BYTES 256

/* The workspace that a batch needs, in any layout. `type` is 's', 'd', 'c' or 'z'. */
int tacit_gtsv_workspace_bytes(char type, int64_t n, int64_t count, unsigned flags, int64_t* bytes);

int tacit_sgtsv_batch_device(int64_t n, int64_t count, const float* lower, const float* diagonal, const float* upper,
                             float* rhs, int64_t row_stride, int64_t system_stride, unsigned flags,
                             const tacit_gtsv_queue* queue);
int tacit_dgtsv_batch_device(int64_t n, int64_t count, const double* lower, const double* diagonal, const double* upper,
                             double* rhs, int64_t row_stride, int64_t system_stride, unsigned flags,
                             const tacit_gtsv_queue* queue);
int tacit_cgtsv_batch_device(int64_t n, int64_t count, const tacit_complex_float* lower,
                             const tacit_complex_float* diagonal, const tacit_complex_float* upper,
                             tacit_complex_float* rhs, int64_t row_stride, int64_t system_stride, unsigned flags,
                             const tacit_gtsv_queue* queue);
int tacit_zgtsv_batch_device(int64_t n, int64_t count, const tacit_complex_double* lower,
                             const tacit_complex_double* diagonal, const tacit_complex_double* upper,
                             tacit_complex_double* rhs, int64_t row_stride, int64_t system_stride, unsigned flags,
                             const tacit_gtsv_queue* queue);

/* Copies a plan's factors to the current device, and waits for that. Call it before the solves and their capture. */
int tacit_gtsv_plan_upload(tacit_gtsv_plan* plan);

int tacit_sgtsv_solve_device(const tacit_gtsv_plan* plan, float* rhs, const tacit_gtsv_sides* sides,
                             const tacit_gtsv_queue* queue);
int tacit_dgtsv_solve_device(const tacit_gtsv_plan* plan, double* rhs, const tacit_gtsv_sides* sides,
                             const tacit_gtsv_queue* queue);
int tacit_cgtsv_solve_device(const tacit_gtsv_plan* plan, tacit_complex_float* rhs, const tacit_gtsv_sides* sides,
                             const tacit_gtsv_queue* queue);
int tacit_zgtsv_solve_device(const tacit_gtsv_plan* plan, tacit_complex_double* rhs, const tacit_gtsv_sides* sides,
                             const tacit_gtsv_queue* queue);

/* Waits for the stream, and returns the status of the last solve that used this workspace. The rest of its report is
 * then tacit_gtsv_last_report(). Not during a capture. */
int tacit_gtsv_wait(const tacit_gtsv_queue* queue);

#ifdef __cplusplus
}
#endif

#endif
