; The function's token moves up, since no convergent call may come before it.
; REQUIRES: llvm18
; RUN: %opt -passes='gpu-ray-regions,verify<gpu-ray-regions>' -S %s | FileCheck %s
declare i1 @dx.op.rayQuery_Proceed.i1(i32, i32)
declare token @llvm.experimental.convergence.entry()

; CHECK:      %all = call token
; CHECK-NEXT: call void @gpu.rayquery.check(i1 true) [ "convergencectrl"(token %all) ]
; CHECK-NEXT: %more = call
; CHECK-NEXT: call void @gpu.rayquery.release(i1 true) [ "convergencectrl"(token %all) ]
define void @f(i32 %q) convergent {
  %more = call i1 @dx.op.rayQuery_Proceed.i1(i32 180, i32 %q)
  %all = call token @llvm.experimental.convergence.entry()
  ret void
}
