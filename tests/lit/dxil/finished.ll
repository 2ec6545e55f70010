; What LLVM's passes add to DXIL goes again, and a second run changes nothing.
; RUN: %opt -passes='gpu-legalize,verify<gpu-dxil>' -S < %s > %t.ll
; RUN: FileCheck %s --implicit-check-not=llvm.sm --implicit-check-not=freeze --implicit-check-not=gpu. < %t.ll
; RUN: %opt -passes=gpu-legalize -S < %t.ll | diff - %t.ll
; RUN: %opt -passes='function(reg2mem),gpu-legalize,verify<gpu-dxil>' -disable-output %t.ll
; RUN: %opt -passes='default<O2>,verify<gpu-dxil>' -S %t.ll | FileCheck %s --check-prefix=PLAIN
; RUN: %opt -passes='gpu-prepare,gpu-drop-tokens' -S %t.ll | FileCheck %s --check-prefix=PLAIN
; RUN: not %opt -passes='verify<gpu-dxil>' -disable-output %s
; PLAIN: target datalayout = "e-n8:16:32:64"
; PLAIN-NOT: {{nomerge|noimplicitfloat|no-builtins|gpu\.}}
target datalayout = "e-n8:16:32:64"
target triple = "unknown-ms-dx"

%dx.types.Handle = type { ptr }
%dx.types.ResRet.i32 = type { i32, i32, i32, i32, i32 }

; CHECK-LABEL: define void @main(
define void @main() {
entry:
  %id = call i32 @dx.op.threadId.i32(i32 93, i32 0)
  %buffer = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
  switch i32 %id, label %never [ i32 0, label %first
                                 i32 1, label %second ]
first:
  %a = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %buffer, i32 4, i32 undef)
  br label %join
second:
  %b = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %buffer, i32 8, i32 undef)
  br label %join
; CHECK-NOT: unreachable
never:
  unreachable
; CHECK: join:
; CHECK-NEXT: phi i32
join:
  %loaded = phi %dx.types.ResRet.i32 [ %a, %first ], [ %b, %second ]
  %word = extractvalue %dx.types.ResRet.i32 %loaded, 0
  %frozen = freeze i32 %word
; CHECK: call i32 @dx.op.binary.i32(i32 37,
  %most = call i32 @llvm.smax.i32(i32 %frozen, i32 3)
  %real = sitofp i32 %most to float
; CHECK: [[NEGATED:%.*]] = fsub float -0.0{{[0e+]*}}, %real
  %negated = fneg float %real
; CHECK: call float @dx.op.unary.f32(i32 24, float [[NEGATED]]){{( #[0-9]+)?$}}
  %root = call float @llvm.sqrt.f32(float %negated), !fpmath !3
  %bits = bitcast float %root to i32
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %buffer, i32 %id, i32 undef, i32 %bits, i32 undef, i32 undef, i32 undef, i8 1)
  ret void
}

declare i32 @llvm.smax.i32(i32, i32)
declare float @llvm.sqrt.f32(float)
declare i32 @dx.op.threadId.i32(i32, i32) readnone nounwind
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1) readonly nounwind
declare %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32, %dx.types.Handle, i32, i32) readonly nounwind
declare void @dx.op.bufferStore.i32(i32, %dx.types.Handle, i32, i32, i32, i32, i32, i32, i8) nounwind

!dx.version = !{!0}
!dx.shaderModel = !{!1}
!dx.entryPoints = !{!2}
!0 = !{i32 1, i32 0}
!1 = !{!"cs", i32 6, i32 0}
!2 = !{ptr @main, !"main", null, null, null}
!3 = !{float 2.5}
