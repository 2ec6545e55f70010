; Select of equal values; identity helper.
; RUN: %opt -passes='print<gpu-resources><callee=use>' -disable-output %s 2>&1 | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-resolve-resources<callee=use>,verify<gpu-resources><callee=use>' -S %s \
; RUN:   | FileCheck %s --check-prefix=IR

; CHECK: @sel: @use operand 0 = %a
; CHECK: @ret: @use operand 0 = %a
; IR: call void @use(ptr addrspace(1) %a)
; IR: call void @use(ptr addrspace(1) %a)
declare void @use(ptr addrspace(1))
define void @sel(ptr addrspace(1) %a, i1 %c) {
  %v = select i1 %c, ptr addrspace(1) %a, ptr addrspace(1) %a
  call void @use(ptr addrspace(1) %v)
  ret void
}
define internal ptr addrspace(1) @id(ptr addrspace(1) %x) {
  ret ptr addrspace(1) %x
}
define void @ret(ptr addrspace(1) %a) {
  %v = call ptr addrspace(1) @id(ptr addrspace(1) %a)
  call void @use(ptr addrspace(1) %v)
  ret void
}
