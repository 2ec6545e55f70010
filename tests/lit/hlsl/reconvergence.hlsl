// REQUIRES: llvm22, clang
// RUN: compile() { %hlsl "$@" %s -Fo %t.spv 2> %t.messages && %validate %t.spv && spirv-dis %t.spv > %t.txt; }
// RUN: asks() { compile "$@" && grep -q MaximallyReconvergesKHR %t.txt && count 0 < %t.messages; }
// RUN: does_without() { compile "$@" && not grep -iE "maximal(ly|_)reconverge" %t.txt; }
// RUN: asks -D 'CONDITION=i % 2'
// RUN: asks -D 'CONDITION=Data[0]' -fspv-extension=KHR
// RUN: asks -D 'CONDITION=i % 2' -fspv-extension=SPV_KHR_maximal_reconvergence
// RUN: does_without -D 'CONDITION=true' && count 0 < %t.messages
// RUN: does_without -D 'CONDITION=Count > group.x' && count 0 < %t.messages

// RUN: does_without -D 'CONDITION=i % 2' -fspv-extension=SPV_KHR_multiview -g && FileCheck %s < %t.messages
// RUN: not %hlsl -D 'CONDITION=true' -fspv-extension=SPV_KHR_multiview -fspv-enable-maximal-reconvergence %s -Fo %t.spv 2>&1 \
// RUN:   | grep 'error: gpu-request-reconvergence: maximal reconvergence was asked for'

// RUN: %stock-hlsl -D 'CONDITION=i % 2' -Xclang -emit-llvm %s -Fc %t.ll
// RUN: llc -load-pass-plugin %plugin -spirv-ext=+SPV_KHR_maximal_reconvergence %t.ll -o - | grep MaximallyReconvergesKHR
// RUN: llc -load-pass-plugin %plugin %t.ll -o /dev/null 2>&1 | grep 'warning: .*is up to the driver'
RWStructuredBuffer<uint> Data : register(u0);
cbuffer Params : register(b1) { uint Count; };

[numthreads(8, 1, 1)]
void main(uint i : SV_GroupIndex, uint3 group : SV_GroupID) {
  if (i == 3)
    Data[9] = 1;
  // CHECK: reconvergence.hlsl:[[@LINE+2]]:{{.*}}warning: gpu-request-reconvergence: {{.*}}allow SPV_KHR_maximal_reconvergence
  if (CONDITION)
    Data[i] = WaveActiveSum(i);
}
