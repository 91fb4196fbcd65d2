# The tables in docs/ that are made from the code. Each ends its page.

# $(call write_table,PROGRAM,PAGE,HEADING) puts what the program prints in place of the table whose
# first heading is given.
define write_table
	$1 > $(BUILD)/table.md
	sed '/^| $3 |/,$$d' $2 > $(BUILD)/page.md
	grep '^|' $(BUILD)/table.md | cat $(BUILD)/page.md - > $2
endef

.PHONY: functions ops lint-ops

functions: $(BUILD)/tests/report/functions ## measure the fixed-point functions into their page
	$(call write_table,$<,docs/functions.md,op)

ops: $(BUILD)/tests/report/ops ## write the table of ops from the kernel table
	$(call write_table,$<,docs/ops.md,ops)

lint: lint-ops
lint-ops: $(BUILD)/tests/report/ops
	@$< > $(BUILD)/ops.md
	@sed -n '/^| ops |/,$$p' docs/ops.md | diff - $(BUILD)/ops.md || \
	    { echo 'docs/ops.md is out of date; run make ops'; false; }

$(BUILD)/obj/tests/report/functions.o $(BUILD)/obj/tests/report/ops.o: | setup-test
