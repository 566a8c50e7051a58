# SPDX-License-Identifier: GPL-3.0-or-later
# The suite calls make itself, and reuses this build for all but the fresh clone.

.PHONY: check-install

check-install: all
	$(if $(SANITIZE),$(error check-install links plain programs; leave out SANITIZE))
	@tools/setup.sh install
	@BUILD="$(BUILD)" CC="$(CC)" tests/run.sh tests/install/*_test.sh
