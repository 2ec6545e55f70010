; RUN: %opt -passes='function(reg2mem),gpu-normalize-handles' -S %s 2>&1 | FileCheck %s --implicit-check-not=warning
%dx.types.Handle = type { ptr }
%Buffer = type { float }
@buffers = external global [4 x %Buffer]
@written = internal global %Buffer zeroinitializer
declare %dx.types.Handle @dx.op.createHandleForLib.Buffer(i32, %Buffer)
declare %dx.types.Handle @dx.op.annotateHandle(i32, %dx.types.Handle, { i32, i32 })
declare void @use(%dx.types.Handle)

; CHECK: warning: {{.*}}in function rewritten {{.*}}handles of different resources meet

; CHECK-LABEL: @demoted(
; CHECK-NOT: alloca %dx.types.Handle
; CHECK: getelementptr [4 x %Buffer], ptr @buffers, i32 0, i32 %index
define void @demoted(i1 %c, i32 %i) {
entry:
  %place = getelementptr [4 x %Buffer], ptr @buffers, i32 0, i32 %i
  %any = load %Buffer, ptr %place
  %first = load %Buffer, ptr @buffers
  %a = call %dx.types.Handle @dx.op.createHandleForLib.Buffer(i32 160, %Buffer %first)
  br i1 %c, label %other, label %join
other:
  %b = call %dx.types.Handle @dx.op.createHandleForLib.Buffer(i32 160, %Buffer %any)
  br label %join
join:
  %h = phi %dx.types.Handle [ %a, %entry ], [ %b, %other ]
  call void @use(%dx.types.Handle %h)
  ret void
}

; CHECK-LABEL: @rewritten(
; CHECK: %h = select i1 %c, %dx.types.Handle %a, %dx.types.Handle %b
define void @rewritten(i1 %c, %Buffer %new) {
  %before = load %Buffer, ptr @written
  %a = call %dx.types.Handle @dx.op.createHandleForLib.Buffer(i32 160, %Buffer %before)
  store %Buffer %new, ptr @written
  %after = load %Buffer, ptr @written
  %b = call %dx.types.Handle @dx.op.createHandleForLib.Buffer(i32 160, %Buffer %after)
  %h = select i1 %c, %dx.types.Handle %a, %dx.types.Handle %b
  call void @use(%dx.types.Handle %h)
  ret void
}

; CHECK-LABEL: @never_read(
; CHECK-NOT: select
define void @never_read(i1 %c, %dx.types.Handle %a, %dx.types.Handle %b) {
  %slot = alloca %dx.types.Handle
  %h = select i1 %c, %dx.types.Handle %a, %dx.types.Handle %b
  %annotated = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %h, { i32, i32 } zeroinitializer)
  store %dx.types.Handle %annotated, ptr %slot
  ret void
}
