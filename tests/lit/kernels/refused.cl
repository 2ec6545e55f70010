// Each is one error at its line, and leaves no output.
// DEFINE: %{refused} = touch %t.spv && not %kernels %s -cl-std=CL2.0 -o %t.spv
// DEFINE: %{check} = FileCheck %s --implicit-check-not=error: --check-prefix
// RUN: %{refused} -DRECURSION 2>&1 | %{check}=RECURSION
// RUN: %{refused} -DPRINTF 2>&1 | %{check}=PRINTF
// RUN: %{refused} -DBODY 2>&1 | %{check}=BODY
// RUN: %{refused} -DHOST 2>&1 | %{check}=HOST
// RUN: %{refused} -DSHARED 2>&1 | %{check}=SHARED
// RUN: %{refused} -DFORMAT 2>&1 | %{check}=FORMAT
// RUN: %{refused} 2>&1 | %{check}=NONE
// RUN: %{refused} --kernel lost 2>&1 | %{check}=NAME
// RUN: env GPU_LEGALIZE_LIBCLC=%t.none not %kernels %s -DLIBRARY -o %t.spv 2>&1 | %{check}=LIBRARY
// RUN: test ! -e %t.spv
// NONE: error: gpu-lower-kernels: the module has no kernel; name one with --kernel or kernel=. It has: helper
// NAME: error: gpu-lower-kernels: the module defines no function 'lost'
void helper(void) {}

#if RECURSION
// RECURSION: refused.cl:[[@LINE+1]]:{{.*}} error: gpu-lower-kernels: this call is recursive
int count(int n) { return n < 2 ? n : count(n - 1) + count(n - 2); }
kernel void k(global int *data) { *data = count(*data); }
#elif PRINTF
// PRINTF: refused.cl:[[@LINE+1]]:{{.*}} error: gpu-lower-kernels: Vulkan has no printf
kernel void k(global int *data) { printf("%d", *data); }
#elif BODY
int elsewhere(int);
// BODY: refused.cl:[[@LINE+1]]:{{.*}} error: gpu-lower-kernels: it calls 'elsewhere', which has no body
kernel void k(global int *data) { *data = elsewhere(*data); }
#elif HOST
// HOST: refused.cl:[[@LINE+1]]:{{.*}} error: gpu-lower-kernels: this pointer comes from a number or from the host
kernel void k(global int *global *rows) { rows[1][2] = 3; }
#elif SHARED
global int total;
// SHARED: refused.cl:[[@LINE+1]]:{{.*}} error: gpu-lower-kernels: @total may be written here
kernel void k(global int *data) { total += *data; }
#elif FORMAT
// FORMAT: refused.cl:[[@LINE+1]]:{{.*}} error: gpu-lower-kernels: Vulkan cannot ask an image for its format
kernel void k(global int *data, read_only image2d_t image) { *data = get_image_channel_order(image); }
#elif LIBRARY
// LIBRARY: refused.cl:[[@LINE+1]]:{{.*}} error: gpu-lower-kernels: this builtin is in {{.*}}.none, which cannot be used
kernel void k(global float *data) { *data = sin(*data); }
#endif
