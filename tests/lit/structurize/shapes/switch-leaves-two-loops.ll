; A case leaves two loops on its way to a convergent call, which must come after both.
; RUN: %opt -passes='gpu-structurize,verify<gpu-structure>,print<gpu-structure>' -disable-output %s 2>&1 \
; RUN:   | FileCheck --strict-whitespace %s

declare void @wave() convergent
declare i32 @pick()

; CHECK: {{^}}  %done{{$}}
define void @f() {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %n = call i32 @pick()
  switch i32 %n, label %leave [ i32 1, label %inner i32 2, label %outer ]
leave:
  br label %done
done:
  call void @wave()
  ret void
}
