; RUN: %opt -passes='gpu-structurize<no-pointer-phis>,verify<gpu-structure>' -S %s | FileCheck %s --implicit-check-not='phi ptr'
; RUN: %opt -passes=gpu-structurize -S %s | FileCheck %s --check-prefix=DEFAULT

target triple = "spir-unknown-unknown"

declare void @wave() convergent

; `%found` must follow the loop, so `%body` no longer dominates it.
; CHECK:      {{^}}found:
; CHECK-NEXT:   [[AGAIN:%.+]] = getelementptr i32, ptr addrspace(1) %data, i32 %
; CHECK:        store i32 0, ptr addrspace(1) [[AGAIN]]
; DEFAULT:      phi ptr addrspace(1)
define spir_kernel void @search(ptr addrspace(1) %data, i1 %c, i1 %d) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  br i1 %c, label %body, label %missing
body:
  %place = getelementptr i32, ptr addrspace(1) %data, i32 %i
  %next = add i32 %i, 1
  br i1 %d, label %found, label %loop
found:
  call void @wave()
  store i32 0, ptr addrspace(1) %place
  ret void
missing:
  call void @wave()
  ret void
}
