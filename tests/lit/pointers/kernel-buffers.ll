; A kernel's buffers are objects too, as clspv needs.
; REQUIRES: llvm15
; RUN: %opt -passes='gpu-lower-pointers,verify<gpu-pointers>' -S %s | FileCheck %s --implicit-check-not='phi ptr'
target triple = "spir-unknown-unknown"

; CHECK-DAG: getelementptr inbounds [0 x float], ptr addrspace(1) %a, i32 0, i32 %
; CHECK-DAG: getelementptr inbounds [0 x float], ptr addrspace(1) %b, i32 0, i32 %
define spir_kernel void @clear(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %first) {
entry:
  %start = select i1 %first, ptr addrspace(1) %a, ptr addrspace(1) %b
  br label %walk
walk:
  %at = phi ptr addrspace(1) [ %start, %entry ], [ %next, %walk ]
  %old = load float, ptr addrspace(1) %at
  store float 0.0, ptr addrspace(1) %at
  %next = getelementptr float, ptr addrspace(1) %at, i32 1
  %more = fcmp one float %old, 0.0
  br i1 %more, label %walk, label %done
done:
  ret void
}
