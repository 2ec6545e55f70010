; A shadow ray in DXIL: a trace, a Proceed loop, and the result.
%dx.types.Handle = type { ptr }

declare i32 @dx.op.allocateRayQuery(i32, i32)
declare void @dx.op.rayQuery_TraceRayInline(i32, i32, %dx.types.Handle, i32, i32, float, float, float, float, float, float, float, float)
declare i1 @dx.op.rayQuery_Proceed.i1(i32, i32)
declare i32 @dx.op.rayQuery_StateScalar.i32(i32, i32)

define i32 @shadow(%dx.types.Handle %scene) {
entry:
  %query = call i32 @dx.op.allocateRayQuery(i32 178, i32 4)
  call void @dx.op.rayQuery_TraceRayInline(i32 179, i32 %query, %dx.types.Handle %scene, i32 0, i32 255, float 0.0, float 0.0, float 0.0, float 0.0, float 0.0, float 1.0, float 0.0, float 64.0)
  br label %walk

walk:
  %more = call i1 @dx.op.rayQuery_Proceed.i1(i32 180, i32 %query)
  br i1 %more, label %walk, label %done

done:
  %status = call i32 @dx.op.rayQuery_StateScalar.i32(i32 184, i32 %query)
  ret i32 %status
}
