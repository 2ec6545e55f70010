; A shader may call an exported helper twice, so that gets no interlock, and loses the one of an earlier release.
; REQUIRES: llvm22
; RUN: %opt -passes='gpu-interlock,verify<gpu-interlock>' -S %s 2>&1 | FileCheck %s --implicit-check-not='call void @gpu.'
; RUN: (sed 's/^  store/  call void @gpu.interlock.begin()\n&/' %s; echo 'declare void @gpu.interlock.begin()') > %t.ll
; RUN: not %opt -passes='verify<gpu-interlock>' -disable-output %t.ll 2>&1 | grep 'outside the entry points of pixel shaders'
; RUN: %opt -passes=gpu-interlock -S %t.ll 2>&1 | FileCheck %s --implicit-check-not='call void @gpu.'
; CHECK: warning: {{.*}}only a pixel shader can hold the interlock
target triple = "dxil-pc-shadermodel6.6-library"

define void @blend(i32 %at) {
  %rov = call target("dx.TypedBuffer", i32, 1, 1, 1) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %p = call ptr @llvm.dx.resource.getpointer(target("dx.TypedBuffer", i32, 1, 1, 1) %rov, i32 %at)
  store i32 1, ptr %p
  ret void
}
