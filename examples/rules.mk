DEMO := $(BUILD)/examples/breast_cancer

$(DEMO): $(call objects_of,$(wildcard examples/breast_cancer/*.c)) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBS) -o $@

.PHONY: demo
demo: $(DEMO) $(PROGRAMS) ## train a model on the secret data of three daemons
	@$(DEMO) $(BUILD)/bin/coveyd examples/breast_cancer/train.mlir examples/breast_cancer/wdbc.csv
