// clang's own options work as they do without --vulkan.
// RUN: rm -rf %t && mkdir %t
// RUN: %kernels %s -MD -o%t/joined.spv && test -s %t/joined.spv
// RUN: FileCheck %s --check-prefix=DEPENDS < %t/joined.d
// DEPENDS: joined.spv:
// RUN: %kernels %s -E | FileCheck %s --check-prefix=EXPANDED
// EXPANDED: *data = 100
// RUN: %kernels %s -fsyntax-only
// RUN: %kernels %s -cl-std=CLC++ -o %t/cxx.spv
// RUN: not %kernels %s -target spir64 2>&1 | FileCheck %s --check-prefix=TARGET
// TARGET: --vulkan chooses the target
kernel void k(global int *data) { *data = VULKAN; }
