; A lifetime marker takes its slot directly, never a phi of it.
; REQUIRES: llvm22
; RUN: %opt -passes='gpu-structurize,verify,verify<gpu-structure>' -S %s | not grep 'lifetime.*%%carried'
; RUN: %opt -passes='gpu-structurize<form=strict>,verify,verify<gpu-structure><form=strict>' -disable-output %s
declare i1 @test()
declare void @share(ptr) convergent

define void @search() convergent {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %a = call i1 @test()
  br i1 %a, label %body, label %inner.latch
body:
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  %b = call i1 @test()
  br i1 %b, label %hit, label %inner.latch
inner.latch:
  %c = call i1 @test()
  br i1 %c, label %inner, label %outer.latch
outer.latch:
  %d = call i1 @test()
  br i1 %d, label %outer, label %done
hit:
  call void @share(ptr %slot)
  call void @llvm.lifetime.end.p0(ptr %slot)
  br label %done
done:
  ret void
}
