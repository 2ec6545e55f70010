// Inside clang, a function that another module defines keeps its signature. Elsewhere only with linkage=internal.
// REQUIRES: llvm16, clang
// RUN: clang -target spir64 -O2 -S -emit-llvm -fpass-plugin=%plugin %s -o - | grep 'declare.* i1 @is_odd'
// RUN: clang -target spir64 -O2 -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='gpu-promote-bools<linkage=internal>,verify<gpu-bools><linkage=internal>' -S %t.ll | grep 'declare.* i1 @is_odd'
// RUN: %opt -passes=gpu-legalize -S %t.ll | grep 'declare.* i8 @is_odd'
bool is_odd(int x);

#ifdef LIBRARY
bool is_odd(int x) { return x & 1; }
#else
kernel void pick(global int *out) { out[0] = is_odd(out[1]) ? 3 : 4; }
#endif
