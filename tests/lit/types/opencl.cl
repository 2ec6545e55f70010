// OpenCL has long vectors and most intrinsics. It lacks i128, and LLVM gets `all` and `any` wrong.
// REQUIRES: llvm22, clang
// RUN: clang -target spirv64 -O2 -fpass-plugin=%plugin -c %s -o %t.spv && spirv-val %t.spv
// RUN: clang -target spirv64 -O2 -fpass-plugin=%plugin -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not='call{{.*}}_Z3a' --implicit-check-not='mul{{.*}} i128'
// CHECK: add {{.*}}<16 x i32>
// CHECK: call {{.*}}@llvm.fshl.i32
// CHECK: and i32
// CHECK: icmp slt i32 %{{.*}}, 0
kernel void mix(global int16 *lanes, global uint *words, global ulong *longs) {
  lanes[0] += lanes[1];
  words[0] = words[1] << 5 | words[1] >> 27;
  words[2] = all(lanes[2].s012) + any(lanes[3].lo);
  longs[0] = (unsigned _BitInt(128))longs[1] * longs[2] >> 64;
}
