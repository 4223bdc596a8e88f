# Every target finds the tools that it needs, or installs them into .tools/.
tool = $(or $(shell NVIM_VERSION=$(NVIM_VERSION) scripts/tool $(1)),$(error $(1) could not be installed))
NVIM_BIN = $(call tool,nvim)
BUSTED = BUSTED="$(call tool,busted)" "$(NVIM_BIN)/nvim" --clean -l tests/support/busted.lua
LUA = build.lua plugin lua tests scripts

.PHONY: build run test test-rust test-lua test-agents lint format bench dist picture

build:
	@"$(NVIM_BIN)/nvim" --clean -l build.lua

# PROJECT is the folder to open; this repository unless given.
run: build
	@cd "$(or $(PROJECT),.)" && "$(NVIM_BIN)/nvim" --clean -u "$(CURDIR)/scripts/demo/init.lua"

test: test-rust test-lua

test-rust:
	cargo test --locked

# ARGS go to busted, for example ARGS=--filter=review.
test-lua: build
	@GRAPHIFY_BIN="$(call tool,graphify)" $(BUSTED) $(ARGS) tests/spec

test-agents: build
	@tests/agents/sandbox.sh AGENT_BIN="$(call tool,agents)" NODE_BIN="$(call tool,node)" \
		GRAPHIFY_BIN="$(call tool,graphify)" $(BUSTED) $(ARGS) tests/agents

lint: export PATH := $(CURDIR)/.tools/lint/bin:$(PATH)
lint:
	@test -d "$(call tool,lint)"
	cargo fmt --check
	cargo clippy --locked --all-targets -- --deny warnings
	stylua --check $(LUA)
	selene --config scripts/lint/selene.toml $(LUA)
	ruff check --config scripts/lint/ruff.toml scripts tests && ruff format --check --config scripts/lint/ruff.toml scripts tests
	VIMRUNTIME="$$("$(NVIM_BIN)/nvim" --clean --headless '+lua io.write(vim.env.VIMRUNTIME)' +q)" \
		lua-language-server --check=. --checklevel=Hint --logpath=.tools/luals

format:
	cargo fmt
	"$(call tool,lint)/stylua" $(LUA)
	"$(call tool,lint)/ruff" format --config scripts/lint/ruff.toml scripts tests
