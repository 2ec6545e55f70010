; RUN: %opt -passes='print<gpu-resources><callee=use>' -disable-output %s 2>&1 | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-resolve-resources<callee=use>' -S %s | FileCheck %s --check-prefix=IR

declare void @use(i32)
@pointer = global ptr @pointed_at

; CHECK: @helper: @use operand 0 = one of @k:%a, @k:%b
; IR-LABEL: @helper(
; IR: call void @use(i32 %x)
define internal i32 @helper(i32 %x) {
  %s = alloca i32
  store i32 %x, ptr %s
  %v = load i32, ptr %s
  call void @use(i32 %v)
  ret i32 %v
}

; Another module may pass something else, so the constant is reported but not used.
; CHECK-NEXT: @exported: @use operand 0 = i32 18
; IR-LABEL: @exported(
; IR: call void @use(i32 %x)
define void @exported(i32 %x) {
  call void @use(i32 %x)
  ret void
}

; CHECK-NEXT: @private: @use operand 0 = i32 18
; IR-LABEL: @private(
; IR: call void @use(i32 18)
define internal void @private(i32 %x) {
  call void @use(i32 %x)
  ret void
}

; CHECK-NEXT: @pointed_at: @use operand 0 = unknown: its function may be called indirectly
; IR-LABEL: @pointed_at(
; IR: call void @use(i32 %x)
define internal void @pointed_at(i32 %x) {
  call void @use(i32 %x)
  ret void
}

define internal void @copies(ptr sret(i32) %result, ptr byval(i32) %copy) {
  %v = load i32, ptr %copy
  store i32 %v, ptr %result
  store i32 0, ptr %copy
  ret void
}

define internal i32 @swaps(i32 %x, i32 %y, i1 %c) {
  br i1 %c, label %again, label %done
again:
  %r = call i32 @swaps(i32 %y, i32 %x, i1 %c)
  ret i32 %r
done:
  ret i32 %x
}

define weak i32 @replaceable(i32 %x) {
  ret i32 %x
}

; CHECK-NEXT: @k: @use operand 0 = %b
; CHECK-NEXT: @k: @use operand 0 = %a
; CHECK-NEXT: @k: @use operand 0 = %a
; CHECK-NEXT: @k: @use operand 0 = %a
; CHECK-NEXT: @k: @use operand 0 = one of %a, %b
; CHECK-NEXT: @k: @use operand 0 = unknown: it is the result of @replaceable
define void @k(i32 %a, i32 %b, i1 %c) {
  %from = alloca i32
  %to = alloca i32
  %first = call i32 @helper(i32 %a)
  %second = call i32 @helper(i32 %b)
  call void @use(i32 %second)
  call void @exported(i32 18)
  call void @private(i32 18)
  call void @pointed_at(i32 18)
  store i32 %a, ptr %from
  call void @copies(ptr sret(i32) %to, ptr byval(i32) %from)
  %returned = load i32, ptr %to
  call void @use(i32 %returned)
  %untouched = load i32, ptr %from
  call void @use(i32 %untouched)
  %same = call i32 @swaps(i32 %a, i32 %a, i1 %c)
  call void @use(i32 %same)
  %either = call i32 @swaps(i32 %a, i32 %b, i1 %c)
  call void @use(i32 %either)
  %other = call i32 @replaceable(i32 %a)
  call void @use(i32 %other)
  ret void
}

; The slot holds the outermost call's argument, which is not the inner call's.
; IR-LABEL: @descends(
; IR: call void @use(i32 %v)
define void @descends(i32 %x, ptr %outer, i1 %c) {
  %s = alloca i32
  store i32 %x, ptr %s
  br i1 %c, label %again, label %done
again:
  call void @descends(i32 0, ptr %s, i1 false)
  ret void
done:
  %v = load i32, ptr %outer
  call void @use(i32 %v)
  ret void
}
