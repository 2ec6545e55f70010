; An operation after a `break` is placed outside the loop if it needs other lanes, with or without the attribute.
; RUN: tree() { sed "s/CALLEE/$1/; s/OPCODE/${2:-0}/; s/ATTRIBUTE/$3/; s/METADATA/${4:-other}/" %s | \
; RUN:   %opt -passes='gpu-structurize,verify<gpu-structure>,print<gpu-structure>' -disable-output 2>&1; }
; RUN: tree plain > %t.inside; tree plain 0 convergent > %t.outside; not cmp -s %t.inside %t.outside
; RUN: for name in llvm.genx.GenISA.{GradientX,sampleptr.f32,sampleBCptr,lodptr,gather4Iptr,WaveShuffleIndex,threadgroupbarrier.signal,dpas} \
; RUN:   llvm.spv.resource.calculate.lod.x llvm.dx.quad.x _Z7barrierj _Z19sub_group_broadcastij __spirv_DPdx __builtin_IB_simd_shuffle; \
; RUN:   do tree $name | cmp - %t.outside || exit 1; done
; RUN: for name in llvm.genx.GenISA.{sampleLptr,sampleDptr,gather4ptr,ldptr} barriers; do tree $name | cmp - %t.inside || exit 1; done
; From 999 on, we do not know these opcodes.
; RUN: for opcode in 60 81 86 110 165 222 244 255 312 999 -2147483647; do tree dx.op.x $opcode | cmp - %t.outside || exit 1; done
; RUN: for opcode in 13 62 63 68; do tree dx.op.x $opcode | cmp - %t.inside || exit 1; done
; A DXIL library's import may hold any of them.
; RUN: tree imported 0 '' dx.version | cmp - %t.outside
!METADATA = !{!0}
!0 = !{i32 1, i32 6}

declare void @CALLEE(i32)

define void @search(i1 %more, i1 %hit) {
entry:
  br label %loop
loop:
  br i1 %more, label %body, label %done
body:
  br i1 %hit, label %found, label %latch
latch:
  br label %loop
found:
  call void @CALLEE(i32 OPCODE) ATTRIBUTE
  br label %done
done:
  ret void
}
