; A static global holds a code, and the buffer that was stored last is the one that counts.
; REQUIRES: llvm15
; RUN: %opt -passes='gpu-legalize,verify<gpu-handles><no-memory>' -S %s -o %t.ll
; RUN: sed -n 's/^; HOST: //p' %s > %t.host.ll
; RUN: sed '/^target /d' %t.ll | llvm-link - %t.host.ll | lli
target triple = "dxil-ms-dx"

%dx.types.Handle = type { ptr }

declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare i32 @dx.op.bufferUpdateCounter(i32, %dx.types.Handle, i8)

@current = internal global %dx.types.Handle undef

define i32 @count(i32 %far) {
entry:
  %near = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 1, i32 0, i1 false)
  store %dx.types.Handle %near, ptr @current
  %switch = icmp ne i32 %far, 0
  br i1 %switch, label %other, label %use
other:
  %distant = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 1, i32 3, i1 false)
  store %dx.types.Handle %distant, ptr @current
  br label %use
use:
  %queue = load %dx.types.Handle, ptr @current
  %place = call i32 @dx.op.bufferUpdateCounter(i32 70, %dx.types.Handle %queue, i8 1)
  ret i32 %place
}

; The host: a handle is 10 * range + index, and a counter update returns that.
; HOST: %dx.types.Handle = type { ptr }
; HOST: define %dx.types.Handle @dx.op.createHandle(i32 %op, i8 %class, i32 %range, i32 %index, i1 %varies) {
; HOST:   %tens = mul i32 %range, 10  %n = add i32 %tens, %index  %p = inttoptr i32 %n to ptr
; HOST:   %h = insertvalue %dx.types.Handle poison, ptr %p, 0  ret %dx.types.Handle %h }
; HOST: define i32 @dx.op.bufferUpdateCounter(i32 %op, %dx.types.Handle %h, i8 %by) {
; HOST:   %p = extractvalue %dx.types.Handle %h, 0  %n = ptrtoint ptr %p to i32  ret i32 %n }
; HOST: declare i32 @count(i32)
; HOST: define i32 @main() {
; HOST:   %a = call i32 @count(i32 0)  %b = call i32 @count(i32 1)
; HOST:   %x = xor i32 %a, 10  %y = xor i32 %b, 13  %wrong = or i32 %x, %y  ret i32 %wrong }
