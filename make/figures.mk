.PHONY: figures report

figures: build ## Replay the papers into figures/ (PAPER=, CLUSTER=, WORKERS=, QUICK=1, OUT=)
	bin/quarry figures $(strip $(if $(PAPER),--paper "$(PAPER)") $(if $(CLUSTER),--cluster "$(CLUSTER)") \
		$(if $(WORKERS),--workers "$(WORKERS)") $(if $(filter-out 0 no false,$(QUICK)),--quick) $(if $(OUT),--out "$(OUT)"))

report: build ## Redraw the figures and the report from the stored tables (OUT=)
	bin/quarry report $(if $(OUT),--out "$(OUT)")
