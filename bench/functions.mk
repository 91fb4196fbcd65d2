.PHONY: functions
functions: $(BUILD)/tests/report/functions ## measure the fixed-point functions into their page
	$< > $(BUILD)/functions.table
	sed '/^| op |/,$$d' docs/functions.md > $(BUILD)/functions.md
	grep '^|' $(BUILD)/functions.table | cat $(BUILD)/functions.md - > docs/functions.md

$(BUILD)/obj/tests/report/functions.o: | setup-test
