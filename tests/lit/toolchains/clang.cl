// clang runs the pipeline last, at every level.
// REQUIRES: clang
// RUN: clang -target spir64 -fpass-plugin=%plugin -O0 -fno-discard-value-names -S -emit-llvm %s -o - | FileCheck %s
// RUN: clang -target spir64 -fpass-plugin=%plugin -O2 -fno-discard-value-names -S -emit-llvm %s -o - | FileCheck %s

// CHECK: define {{.*}} zeroext i1 @is_wide({{.*}} %image)
// CHECK: call {{.*}} @_Z15get_image_width14ocl_image2d_ro({{.*}} %image)
bool is_wide(read_only image2d_t image) { return get_image_width(image) > 100; }
