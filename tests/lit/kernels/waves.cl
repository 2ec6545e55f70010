// A wave operation before a `break` stays on its loop's cycle: a branch after it leads back.
// RUN: clang -target amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -O2 -fpass-plugin=%plugin -S -emit-llvm %s -o - | FileCheck %s
// RUN: clang -target spirv64 -cl-std=CL2.0 -O2 -fpass-plugin=%plugin -S -emit-llvm %s -o - | FileCheck %s
// RUN: clang -target spirv64 -cl-std=CL2.0 -O2 -fpass-plugin=%plugin -c %s -o %t.spv && spirv-val %t.spv
#ifdef __AMDGPU__
#define FIRST __builtin_amdgcn_readfirstlane
#define COUNT __builtin_amdgcn_ballot_w32
#else
#define FIRST(key) sub_group_reduce_min(key)
#define COUNT sub_group_reduce_add
#endif

// CHECK-LABEL: define {{.*}} @peers(
// CHECK: phi
// CHECK: call {{.*}}{{ballot|reduce_add}}
// CHECK: br i1
// CHECK: ret void
// CHECK-NOT: convergencectrl
kernel void peers(global uint *data, uint lane) {
  uint key = data[lane];
  for (;;) {
    if (key == FIRST(key)) {
      data[lane] = COUNT(1u);
      break;
    }
  }
}
