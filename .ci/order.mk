# What each script in jobs/ needs to have run before it. make goes through the list again and
# again, starting those that are ready, so the long ones come first.
jobs := system quick-start tests tools wheel extras harness-sanitized cuda interpreters \
        oldest-numpy newest-python peers harness-threads harness-neon harness-native \
        cross-compile manual lint git-url old-processors wheel-alone

# A script that is not listed runs last.
jobs += $(filter-out $(jobs),$(notdir $(wildcard .ci/jobs/*)))

.PHONY: all $(jobs)
all: $(jobs)
$(jobs):
	@.ci/logged $@

$(filter-out system,$(jobs)): system
harness-native harness-threads harness-neon cross-compile wheel: tools
tests: quick-start
wheel-alone extras old-processors oldest-numpy newest-python: wheel
old-processors oldest-numpy newest-python: interpreters
lint manual peers cuda harness-sanitized: extras
peers: tests

# These need nothing from it but the kernels in ccache.
wheel git-url harness-native: quick-start
