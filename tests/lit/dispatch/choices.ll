; RUN: %opt -passes='gpu-dispatch-resources,verify<gpu-handles><no-memory>' -S %s | FileCheck %s
; RUN: not %opt -passes='verify<gpu-handles>' -disable-output %s
; RUN: not %opt -passes='gpu-dispatch-resources<limit=3>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=LIMIT
; RUN: not %opt -passes='gpu-dispatch-resources<limit=0>' -disable-output %s 2>&1 | grep 'it takes limit=N'
; LIMIT: error: {{.*}} function pair {{.*}}more than 3 copies
%dx.types.Handle = type { ptr }
%Texel = type { float, i32 }

declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare i32 @dx.op.bufferUpdateCounter(i32, %dx.types.Handle, i8)
declare %Texel @dx.op.sample.f32(i32, %dx.types.Handle, %dx.types.Handle, float)

; Two accesses share one branch. An index that varies stays a number, and is marked.
; CHECK-LABEL: @neighbours(
; CHECK:      br i1
; CHECK:      createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
; CHECK-NEXT: bufferUpdateCounter
; CHECK-NEXT: trunc
; CHECK-NEXT: bufferUpdateCounter
; CHECK:      createHandle(i32 57, i8 1, i32 1, i32 %{{.*}}, i1 true)
; CHECK:      %second = phi i32
; CHECK-NEXT: ret i32 %second
define i32 @neighbours(i1 %c, i32 %i) {
  %a = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
  %b = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 1, i32 %i, i1 false)
  %chosen = select i1 %c, %dx.types.Handle %a, %dx.types.Handle %b
  %first = call i32 @dx.op.bufferUpdateCounter(i32 70, %dx.types.Handle %chosen, i8 1)
  %step = trunc i32 %first to i8
  %second = call i32 @dx.op.bufferUpdateCounter(i32 70, %dx.types.Handle %chosen, i8 %step)
  ret i32 %second
}

; A sample that takes derivatives runs on both textures, with all its lanes.
; CHECK-LABEL: @implicit_level(
; CHECK-NOT:     br
; CHECK-COUNT-2: call %Texel @dx.op.sample
; CHECK:         [[RED:%.*]] = select i1 %{{.*}}, float
; CHECK-NEXT:    ret float [[RED]]
define float @implicit_level(i1 %c, %dx.types.Handle %a, %dx.types.Handle %b, %dx.types.Handle %sampler) {
  %chosen = select i1 %c, %dx.types.Handle %a, %dx.types.Handle %b
  %texel = call %Texel @dx.op.sample.f32(i32 60, %dx.types.Handle %chosen, %dx.types.Handle %sampler, float 0.5)
  %red = extractvalue %Texel %texel, 0
  ret float %red
}

; Two choices make one switch, and DXIL has no phi of a struct.
; CHECK-LABEL: @pair(
; CHECK:         switch
; CHECK-COUNT-4: call %Texel @dx.op.sample
; CHECK-NOT:     phi %Texel
; CHECK:         phi float
define float @pair(i1 %c, i1 %d, %dx.types.Handle %a, %dx.types.Handle %b, %dx.types.Handle %s, %dx.types.Handle %t) {
  %image = select i1 %c, %dx.types.Handle %a, %dx.types.Handle %b
  %sampler = select i1 %d, %dx.types.Handle %s, %dx.types.Handle %t
  %texel = call %Texel @dx.op.sample.f32(i32 62, %dx.types.Handle %image, %dx.types.Handle %sampler, float 0.5)
  %red = extractvalue %Texel %texel, 0
  ret float %red
}
