; RUN: not %opt -passes='gpu-resolve-resources<callee=use;strict>' -disable-output %s 2>&1 | FileCheck %s
; RUN: %opt -passes='function(require<domtree>),gpu-resolve-resources<callee=use>' -pass-remarks-missed=gpu \
; RUN:   -debug-pass-manager -disable-output %s 2>&1 | FileCheck %s --check-prefix=LENIENT --implicit-check-not=Invalidating
declare void @use(ptr)

; CHECK: error: {{.*}}in function k {{.*}}no single source: @use operand 0 = one of %a, %b
; LENIENT: remark: {{.*}}@use operand 0 = one of %a, %b
define void @k(ptr %a, ptr %b, i1 %c) {
  %v = select i1 %c, ptr %a, ptr %b
  call void @use(ptr %v)
  ret void
}
