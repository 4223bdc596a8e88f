//! `pyproject.toml`.

use serde_json::Value;

use super::manifest::{Manifest, Source, keys, script_table, scripts, texts, word_at};

/// A table under `tool` shows that the project uses the command.
const PYTHON_TOOLS: [(&str, &str); 7] = [
    ("pytest", "pytest"),
    ("ruff", "ruff check"),
    ("black", "black ."),
    ("mypy", "mypy"),
    ("pyright", "pyright"),
    ("pylint", "pylint"),
    ("tox", "tox"),
];
const PYTHON_RUNNERS: [(&str, &str); 3] =
    [("uv.lock", "uv run"), ("poetry.lock", "poetry run"), ("pdm.lock", "pdm run")];

pub fn pyproject(source: &Source) -> Option<Manifest> {
    let toml: Value = toml::from_str(&source.text).ok()?;
    let (project, tool) = (&toml["project"], &toml["tool"]);
    let poetry = &tool["poetry"];

    let tools = PYTHON_TOOLS.iter().filter(|(name, _)| tool.get(name).is_some()).map(|(_, command)| *command);
    let mut scripts = scripts(tools.chain(toml.get("build-system").map(|_| "python -m build")));
    let programs = [script_table(&project["scripts"]), script_table(&poetry["scripts"])].concat();
    let modules = programs.iter().filter_map(|(_, target)| Some(target.split_once(':')?.0.replace('.', "/")));
    let paths = |module| {
        ["{}.py", "{}/__init__.py", "src/{}.py", "src/{}/__init__.py"].map(|it| it.replace("{}", module))
    };
    let modules: Vec<String> = modules.collect();
    let entry_points = modules.iter().flat_map(|module| paths(module.as_str())).collect();
    scripts.extend(programs);

    let tables =
        |value: &Value| value.as_object().into_iter().flat_map(|it| it.values().cloned()).collect::<Vec<_>>();
    let groups = tables(&toml["dependency-groups"]).into_iter().flat_map(|group| requirements(&group));
    let poetry_groups = tables(&poetry["group"]).into_iter().flat_map(|group| keys(&group["dependencies"]));
    Some(Manifest {
        runner: PYTHON_RUNNERS.iter().find(|(lock, _)| source.sees(lock)).map_or("", |(_, runner)| runner),
        scripts,
        dependencies: [requirements(&project["dependencies"]), keys(&poetry["dependencies"])].concat(),
        dev_dependencies: groups.chain(poetry_groups).collect(),
        entry_points,
        workspace: texts(&tool["uv"]["workspace"]["members"]),
        ..Manifest::default().described_by(if project.get("name").is_some() { project } else { poetry })
    })
}

/// The names in a list such as `["click>=8", "anyio[trio]"]`.
fn requirements(list: &Value) -> Vec<String> {
    texts(list).iter().filter_map(|it| word_at(it).map(Into::into)).collect()
}
