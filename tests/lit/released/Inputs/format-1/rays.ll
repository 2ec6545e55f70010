%dx.types.Handle = type { ptr }

declare i32 @dx.op.allocateRayQuery(i32, i32)

declare void @dx.op.rayQuery_TraceRayInline(i32, i32, %dx.types.Handle, i32, i32, float, float, float, float, float, float, float, float)

declare i1 @dx.op.rayQuery_Proceed.i1(i32, i32)

declare i32 @dx.op.rayQuery_StateScalar.i32(i32, i32)

define i32 @shadow(%dx.types.Handle %scene) {
entry:
  %query = call i32 @dx.op.allocateRayQuery(i32 178, i32 4)
  call void @gpu.rayquery.check(i1 true)
  call void @dx.op.rayQuery_TraceRayInline(i32 179, i32 %query, %dx.types.Handle %scene, i32 0, i32 255, float 0.000000e+00, float 0.000000e+00, float 0.000000e+00, float 0.000000e+00, float 0.000000e+00, float 1.000000e+00, float 0.000000e+00, float 6.400000e+01)
  br label %walk

walk:
  %more = call i1 @dx.op.rayQuery_Proceed.i1(i32 180, i32 %query)
  br i1 %more, label %walk, label %done

done:
  call void @gpu.rayquery.release(i1 true)
  %status = call i32 @dx.op.rayQuery_StateScalar.i32(i32 184, i32 %query)
  ret i32 %status
}

declare void @gpu.rayquery.check(i1) #0

declare void @gpu.rayquery.release(i1) #0

attributes #0 = { convergent nounwind }
