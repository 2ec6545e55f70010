// What only a CPU has is one error, at its line.
// DEFINE: %{ir} = clang %s -O1 -g -c -emit-llvm -o %t.bc
// DEFINE: %{refused} = not %kernels --kernel k %t.bc -o %t.spv 2>&1 | FileCheck %s --implicit-check-not=error: --check-prefix
// RUN: %{ir} -DCONSTRUCTOR && %{refused}=CONSTRUCTOR
// RUN: %{ir} -DGOTO && %{refused}=GOTO
// RUN: %{ir} -DWIDE && %{refused}=WIDE
// RUN: %{ir} -DLIST && %{refused}=LIST
// RUN: not %kernels %s 2>&1 | FileCheck %s --check-prefix=SOURCE
// SOURCE: --vulkan reads OpenCL C, and {{.*}} is not; have its own compiler emit LLVM IR

extern "C" {
#if CONSTRUCTOR
// CONSTRUCTOR: error: {{.*}}this must run before the kernel
struct Squares {
  int of[999];
  Squares() { for (int n = 0; n < 999; n++) of[n] = n * n; }
} const squares;
void k(int *data) { *data = squares.of[*data]; }
#elif GOTO
void k(int *data) {
  static void *labels[] = {&&even, &&odd};
  // GOTO: error: {{.*}}Vulkan cannot jump through a pointer
  goto *labels[*data];
even: data[1] = 1;
odd: data[2] = 2;
}
#elif WIDE
// WIDE: error: {{.*}}.cpp:[[@LINE+1]]:{{.*}}Vulkan has floating-point numbers only of
void k(int *data) { *data = *data * 1.5L; }
#elif LIST
int second(int first, ...) {
  __builtin_va_list rest;
  __builtin_va_start(rest, first);
  return __builtin_va_arg(rest, int);
}
// LIST: error: {{.*}}a fixed list of arguments
void k(int *data) { *data = second(1, *data); }
#endif
}
