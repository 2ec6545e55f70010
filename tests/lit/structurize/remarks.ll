; Remarks carry source locations, and dead blocks go.
; RUN: %opt -passes=gpu-structurize -pass-remarks=gpu -pass-remarks-analysis=gpu -S %s 2>&1 | FileCheck %s
; RUN: env GPU_LEGALIZE_LOG=debug %opt -passes=gpu-structurize -disable-output %s 2>&1 | FileCheck %s --check-prefix=LOG

; CHECK: remark: shader.hlsl:3:0: structurized @f; loops: 1, {{.*}} removed dead blocks: 1
; CHECK: remark: shader.hlsl:{{[56]}}:1: the irreducible cycle through %{{[ab]}} became a loop that dispatches to 2 blocks
; CHECK-NOT: dead:
; LOG: DEBUG {{.*}}@f: loops: 1
define void @f(i1 %c) !dbg !2 {
entry:
  br i1 %c, label %a, label %b, !dbg !DILocation(line: 4, column: 1, scope: !2)
a:
  br i1 %c, label %b, label %done, !dbg !DILocation(line: 5, column: 1, scope: !2)
b:
  br label %a, !dbg !DILocation(line: 6, column: 1, scope: !2)
dead:
  br label %a
done:
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1)
!1 = !DIFile(filename: "shader.hlsl", directory: "")
!2 = distinct !DISubprogram(name: "f", file: !1, line: 3, scopeLine: 3, unit: !0, spFlags: DISPFlagDefinition)
!3 = !{i32 2, !"Debug Info Version", i32 3}
