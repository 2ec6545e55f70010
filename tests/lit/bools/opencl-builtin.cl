// OpenCL's builtins keep the signatures that their names promise.
// REQUIRES: llvm22, clang
// RUN: clang -cl-std=CL2.0 -target spirv64 -O1 -S -emit-llvm %s -o - | %opt -passes=gpu-promote-bools | llc -filetype=obj | spirv-val -
kernel void claim(global atomic_int *lock, global int *won) {
  int expected = 0;
  won[get_global_id(0)] = atomic_compare_exchange_strong(lock, &expected, 1) ? 7 : 3;
}
