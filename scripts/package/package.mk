# SPDX-License-Identifier: GPL-2.0-only
# The source tarball and the Debian package.

RELEASE := perf-lite-$(PERF_LITE_VERSION)
PACKAGES := deb $(RELEASE).tar.gz perf-lite_*.deb

dist:
	$(call say,TAR,$(OUTPUT)$(RELEASE).tar.gz)
	@mkdir -p $(OUTPUT)
	$(Q)files=$$(scripts/sources) && echo "$$files" | tar -czf $(OUTPUT)$(RELEASE).tar.gz \
		--owner=0 --group=0 --numeric-owner --mode=go=rX --transform='s,^,$(RELEASE)/,' -T -

deb: all man
	@command -v dpkg-shlibdeps >/dev/null || { echo 'make deb needs dpkg-dev: install it' >&2; exit 1; }
	$(Q)rm -rf $(OUTPUT)deb
	$(Q)$(MAKE) install DESTDIR=$(OUTPUT)deb/debian/perf-lite prefix=/usr \
		libdir=/usr/lib/$$(dpkg-architecture -q DEB_HOST_MULTIARCH)
	$(call say,DEB,$(OUTPUT)perf-lite_$(PERF_LITE_VERSION)_*.deb)
	$(Q)STRIP=$(CROSS_COMPILE)strip scripts/package/deb $(OUTPUT)deb $(PERF_LITE_VERSION)

define PROJECT_HELP

  dist, deb           a source tarball or a Debian package, in the build folder
  check-builtin       build in a whole kernel tree, and as a builtin of its perf (slow)
endef

.PHONY: dist deb
