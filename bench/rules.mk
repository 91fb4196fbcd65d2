BENCH := $(BUILD)/bin/covey-bench

.PHONY: bench
bench: $(BENCH) $(BUILD)/bin/coveyd ## measure three daemons against this machine's floor
	@$(BENCH) $(WORKLOADS)

$(BENCH): $(call objects_of,$(call sources_in,bench)) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBS) -o $@

