; The operand becomes the argument, and then the constant that all callers pass, in one run.
; RUN: %opt -passes='gpu-resolve-resources<callee=use>' -S %s | FileCheck %s
declare void @use(i32)
declare void @unknown(ptr)

define internal void @ping() {
  call void @pong(i32 18)
  ret void
}

; CHECK: call void @use(i32 18)
define internal void @pong(i32 %x) {
  %s = alloca i32
  store i32 %x, ptr %s
  %v = load i32, ptr %s
  call void @use(i32 %v)
  call void @unknown(ptr %s)
  call void @ping()
  ret void
}

define void @k() {
  call void @ping()
  ret void
}
