; A nam that reads nothing about its tile may be given any.

;--- reads_its_position
; RUN: nam-opt --passes=find_space_reads %s | FileCheck %s
; CHECK: flags=NAM_IGNORES_TILE{{.*}}space_reads=2"
define void @nam.entry() {
  %whole = call ptr @__nam_space()
  %field = getelementptr i64, ptr %whole, i64 1
  %y = load i64, ptr %field
  ret void
}

declare ptr @__nam_space()

;--- reads_any_field
; RUN: sed 's/^  %field = .*/%i = load i64, ptr null %field = getelementptr i64, ptr %whole, i64 %i/' %S/reads_its_position | nam-opt --passes=find_space_reads - | FileCheck %s --implicit-check-not=NAM_IGNORES_TILE
; CHECK: space_reads=4294967295
