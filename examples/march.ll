; ModuleID = 'march.cl'
source_filename = "march.cl"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

; Function Attrs: convergent nofree norecurse nounwind memory(argmem: readwrite)
define dso_local spir_kernel void @march(ptr addrspace(1) nocapture noundef readonly align 4 %centres, i32 noundef %count, ptr addrspace(1) nocapture noundef align 4 %depths) local_unnamed_addr #0 !kernel_arg_addr_space !3 !kernel_arg_access_qual !4 !kernel_arg_type !5 !kernel_arg_base_type !5 !kernel_arg_type_qual !6 {
entry:
  %call = tail call spir_func i64 @_Z13get_global_idj(i32 noundef 0) #2
  %arrayidx = getelementptr inbounds float, ptr addrspace(1) %depths, i64 %call
  %0 = load float, ptr addrspace(1) %arrayidx, align 4, !tbaa !7
  %cmp2.not47 = icmp sgt i32 %count, 0
  br label %for.cond1.preheader

for.cond:                                         ; preds = %cleanup16
  %inc20 = add nuw nsw i32 %step.056, 1
  %cmp = icmp ult i32 %step.056, 63
  br i1 %cmp, label %for.cond1.preheader, label %cleanup21, !llvm.loop !11

for.cond1.preheader:                              ; preds = %entry, %for.cond
  %depth.057 = phi float [ %0, %entry ], [ %depth.1, %for.cond ]
  %step.056 = phi i32 [ 0, %entry ], [ %inc20, %for.cond ]
  br i1 %cmp2.not47, label %for.body4, label %cleanup11

for.cond1:                                        ; preds = %cleanup
  %inc = add nuw nsw i32 %sphere.049, 1
  %cmp2.not = icmp slt i32 %inc, %count
  br i1 %cmp2.not, label %for.body4, label %cleanup11, !llvm.loop !13

for.body4:                                        ; preds = %for.cond1.preheader, %for.cond1
  %cmp2.not50 = phi i1 [ %cmp2.not, %for.cond1 ], [ %cmp2.not47, %for.cond1.preheader ]
  %sphere.049 = phi i32 [ %inc, %for.cond1 ], [ 0, %for.cond1.preheader ]
  %nearest.048 = phi float [ %nearest.1, %for.cond1 ], [ 1.000000e+02, %for.cond1.preheader ]
  %idxprom = zext i32 %sphere.049 to i64
  %arrayidx5 = getelementptr inbounds float, ptr addrspace(1) %centres, i64 %idxprom
  %1 = load float, ptr addrspace(1) %arrayidx5, align 4, !tbaa !7
  %sub = fsub float %1, %depth.057
  %call6 = tail call spir_func float @_Z4fabsf(float noundef %sub) #2
  %sub7 = fadd float %call6, -1.000000e+00
  %cmp8 = fcmp uge float %sub7, 0x3F50624DE0000000
  br i1 %cmp8, label %if.end, label %if.then

if.then:                                          ; preds = %for.body4
  store float %depth.057, ptr addrspace(1) %arrayidx, align 4, !tbaa !7
  br label %cleanup

if.end:                                           ; preds = %for.body4
  %call10 = tail call spir_func float @_Z4fminff(float noundef %nearest.048, float noundef %sub7) #2
  br label %cleanup

cleanup:                                          ; preds = %if.end, %if.then
  %nearest.1 = phi float [ %nearest.048, %if.then ], [ %call10, %if.end ]
  br i1 %cmp8, label %for.cond1, label %cleanup11

cleanup11:                                        ; preds = %cleanup, %for.cond1, %for.cond1.preheader
  %cmp2.not.lcssa = phi i1 [ %cmp2.not47, %for.cond1.preheader ], [ %cmp2.not50, %cleanup ], [ %cmp2.not, %for.cond1 ]
  %cleanup.dest.slot.1 = phi i32 [ 5, %for.cond1.preheader ], [ 1, %cleanup ], [ 5, %for.cond1 ]
  %nearest.2 = phi float [ 1.000000e+02, %for.cond1.preheader ], [ %nearest.1, %for.cond1 ], [ %nearest.1, %cleanup ]
  br i1 %cmp2.not.lcssa, label %cleanup16, label %for.end

for.end:                                          ; preds = %cleanup11
  %cmp13 = fcmp ult float %nearest.2, 1.000000e+02
  br i1 %cmp13, label %if.end15, label %cleanup16

if.end15:                                         ; preds = %for.end
  %add = fadd float %depth.057, %nearest.2
  br label %cleanup16

cleanup16:                                        ; preds = %for.end, %cleanup11, %if.end15
  %cleanup.dest.slot.2 = phi i32 [ 0, %if.end15 ], [ %cleanup.dest.slot.1, %cleanup11 ], [ 2, %for.end ]
  %depth.1 = phi float [ %add, %if.end15 ], [ %depth.057, %cleanup11 ], [ %depth.057, %for.end ]
  %cond30 = icmp eq i32 %cleanup.dest.slot.2, 0
  br i1 %cond30, label %for.cond, label %cleanup21

cleanup21:                                        ; preds = %for.cond, %cleanup16
  %cleanup.dest.slot.3 = phi i32 [ %cleanup.dest.slot.2, %cleanup16 ], [ 2, %for.cond ]
  %cond = icmp eq i32 %cleanup.dest.slot.3, 2
  br i1 %cond, label %for.end23, label %cleanup25

for.end23:                                        ; preds = %cleanup21
  store float -1.000000e+00, ptr addrspace(1) %arrayidx, align 4, !tbaa !7
  br label %cleanup25

cleanup25:                                        ; preds = %cleanup21, %for.end23
  ret void
}

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare dso_local spir_func i64 @_Z13get_global_idj(i32 noundef) local_unnamed_addr #1

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare dso_local spir_func float @_Z4fabsf(float noundef) local_unnamed_addr #1

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare dso_local spir_func float @_Z4fminff(float noundef, float noundef) local_unnamed_addr #1

attributes #0 = { convergent nofree norecurse nounwind memory(argmem: readwrite) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { convergent mustprogress nofree nounwind willreturn memory(none) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { convergent nounwind willreturn memory(none) }

!llvm.module.flags = !{!0, !1}
!opencl.ocl.version = !{!2}
!opencl.spir.version = !{!2}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 7, !"frame-pointer", i32 2}
!2 = !{i32 1, i32 2}
!3 = !{i32 1, i32 0, i32 1}
!4 = !{!"none", !"none", !"none"}
!5 = !{!"float*", !"int", !"float*"}
!6 = !{!"const", !"", !""}
!7 = !{!8, !8, i64 0}
!8 = !{!"float", !9, i64 0}
!9 = !{!"omnipotent char", !10, i64 0}
!10 = !{!"Simple C/C++ TBAA"}
!11 = distinct !{!11, !12}
!12 = !{!"llvm.loop.unroll.disable"}
!13 = distinct !{!13, !12}
