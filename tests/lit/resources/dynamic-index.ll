; Run-time index.
; RUN: %opt -passes='print<gpu-resources><callee=use>' -disable-output %s 2>&1 | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-resolve-resources<callee=use>,verify<gpu-resources><callee=use>' -S %s \
; RUN:   | FileCheck %s --check-prefix=IR

; CHECK: @read: @use operand 0 = one of %a, %b
; CHECK: @write: @use operand 0 = one of %a, %b
; IR: call void @use(ptr addrspace(1) %v)
; IR: call void @use(ptr addrspace(1) %v)
declare void @use(ptr addrspace(1))
define void @read(ptr addrspace(1) %a, ptr addrspace(1) %b, i32 %i) {
  %arr = alloca [2 x ptr addrspace(1)]
  %p0 = getelementptr [2 x ptr addrspace(1)], ptr %arr, i32 0, i32 0
  %p1 = getelementptr [2 x ptr addrspace(1)], ptr %arr, i32 0, i32 1
  store ptr addrspace(1) %a, ptr %p0
  store ptr addrspace(1) %b, ptr %p1
  %p = getelementptr [2 x ptr addrspace(1)], ptr %arr, i32 0, i32 %i
  %v = load ptr addrspace(1), ptr %p
  call void @use(ptr addrspace(1) %v)
  ret void
}
define void @write(ptr addrspace(1) %a, ptr addrspace(1) %b, i32 %i) {
  %arr = alloca [2 x ptr addrspace(1)]
  %p1 = getelementptr [2 x ptr addrspace(1)], ptr %arr, i32 0, i32 1
  store ptr addrspace(1) %a, ptr %p1
  %p = getelementptr [2 x ptr addrspace(1)], ptr %arr, i32 0, i32 %i
  store ptr addrspace(1) %b, ptr %p
  %v = load ptr addrspace(1), ptr %p1
  call void @use(ptr addrspace(1) %v)
  ret void
}
