; Handles of two resources meet, so their slot stays. The other slot goes, and its variable can still be seen.
; RUN: %opt -passes=gpu-normalize-handles -S %s 2>&1 | FileCheck %s --implicit-check-not=phi
; RUN: not %opt -passes='gpu-normalize-handles<strict>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=STRICT
; RUN: not %opt -passes='gpu-normalize-handles,verify<gpu-handles>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=VERIFY
%dx.types.Handle = type { ptr }
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare void @use(%dx.types.Handle)
declare void @llvm.dbg.declare(metadata, metadata, metadata)

; CHECK:  warning: shader.hlsl:9:1: in function f {{.*}}handles of different resources meet: %a (Colors) and %b (UAV 1)
; CHECK:  %slot = alloca
; CHECK-NOT: alloca
; CHECK:  dbg{{.}}value({{.*}}%dx.types.Handle %a,
; CHECK:  store %dx.types.Handle %a, ptr %slot
; CHECK:  %h = load
; STRICT: error: shader.hlsl:9:1: in function f {{.*}}handles of different resources meet
; VERIFY: error: {{.*}}%slot is a stack slot of handles
define void @f(i1 %c) !dbg !2 {
entry:
  %slot = alloca %dx.types.Handle
  %copy = alloca %dx.types.Handle
  call void @llvm.dbg.declare(metadata ptr %copy, metadata !4, metadata !DIExpression()), !dbg !DILocation(line: 4, scope: !2)
  %a = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
  store %dx.types.Handle %a, ptr %copy
  %copied = load %dx.types.Handle, ptr %copy
  store %dx.types.Handle %copied, ptr %slot
  br i1 %c, label %other, label %join
other:
  %b = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 1, i32 0, i1 false)
  store %dx.types.Handle %b, ptr %slot
  br label %join
join:
  %h = load %dx.types.Handle, ptr %slot
  call void @use(%dx.types.Handle %h), !dbg !DILocation(line: 9, column: 1, scope: !2)
  ret void
}

!dx.resources = !{!5}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1)
!1 = !DIFile(filename: "shader.hlsl", directory: "")
!2 = distinct !DISubprogram(name: "f", file: !1, line: 3, unit: !0, spFlags: DISPFlagDefinition)
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !DILocalVariable(name: "copy", scope: !2, type: !DIBasicType(name: "Buffer", size: 64))
!5 = !{null, !{!{i32 0, ptr undef, !"Colors"}}, null, null}
