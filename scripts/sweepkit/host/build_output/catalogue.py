"""Every kind of folder that is known as build output, with the evidence that it needs.

A new tool is a new row, a layout in tests/support/layouts.py, and a line in docs/reference/build-output.md.
The first row that fits a folder is its row.
"""

from __future__ import annotations

from sweepkit.host.build_output import (
    cargo,
    cmake,
    dotnet,
    environments,
    jvm,
    node,
    terraform,
    virtualenv,
    yarn,
)
from sweepkit.host.build_output.model import TAG
from sweepkit.host.build_output.row import Row
from sweepkit.host.build_output.rules import Built, Copied, Installed, Links, Named, Signed, Unpacked

_MD5 = r"[0-9a-f]{32}"
_SHORT_HASH = r"[0-9a-f]{16}"
_TAGS = r"CACHEDIR\.TAG|\.gitignore"
_TAG_FILES = (TAG, ".gitignore")  # a tool writes these only when it creates its folder

_PACKAGE_JSON = ("package.json",)
_BUNDLED = r".+\.(?:[cm]?js|json|map|css|html|wasm|d\.ts)"
_NEXT_CACHE = (
    r"webpack/[^/]+/(?:\d+|index)\.pack(?:\.gz)?(?:\.old|_)?"
    r"|turbopack/[^/]+/(?:\d+\.(?:sst|meta|blob|del)|CURRENT|LOG)"
    r"|swc/plugins/.*[0-9a-f]{32}[^/]*|images/[\w=-]{40,}/\d+\.\d+\.[^/]+"
    r"|fetch-cache/[0-9a-f]{64}|eslint/\.cache_\w+|\.tsbuildinfo|\.rscinfo|\.previewinfo"
)
_NEXT_BUILD = (
    rf"(?:server|static|types|diagnostics|build)/(?:{_BUNDLED}|.+\.(?:rsc|meta|body))"
    r"|static/media/[^/]+[.-][\w.~-]{8,}\.\w+|types/.+\.ts|BUILD_ID|turbopack|package\.json"
    r"|[\w-]+-manifest\.json|[\w.-]+\.nft\.json"
    r"|export-marker\.json|required-server-files\.js(?:on)?"
)
_YARN = "yarn install"
_NODE = (
    Row(
        "Node",
        names=("node_modules",),
        project=_PACKAGE_JSON,
        reader=node.read,
        if_unproved=(
            "its install record is missing or damaged; install again to renew it, "
            "or remove the folder yourself if it is Bun's, which keeps no record"
        ),
    ),
    Row(
        "Yarn",
        names=(".yarn",),
        project=("yarn.lock",),
        evidence=("cache/*.zip",),
        rules=(yarn.archives, Named(r"cache/\.gitignore|install-state\.gz")),
        rebuild=_YARN,
    ),
    Row(
        "Yarn",
        names=(".yarn/cache",),
        project=("yarn.lock",),
        evidence=("*.zip",),
        rules=(yarn.archives, Named(r"\.gitignore")),
        rebuild=_YARN,
    ),
    Row(
        "Next.js",
        names=(".next",),
        project=_PACKAGE_JSON,
        rules=(
            Named(rf"(?:dev/)?cache/(?:{_NEXT_CACHE})"),
            Built(rf"(?:dev/)?(?:{_NEXT_BUILD})", marker=r"(?:dev/)?trace(?:-build)?"),
            Copied(r"standalone/(node_modules/.+)", r"\1"),
        ),
    ),
    Row("Next.js", names=(".next/cache",), project=_PACKAGE_JSON, rules=(Named(_NEXT_CACHE),)),
    Row(
        "Nuxt",
        names=(".nuxt",),
        project=_PACKAGE_JSON,
        evidence=("nuxt.d.ts",),
        rules=(
            Built(
                rf"(?:dist|types|schema|manifest|dev)/{_BUNDLED}|(?:nuxt|imports|components)\.d\.ts"
                r"|tsconfig(?:\.\w+)?\.json|app\.config\.mjs|(?:nuxt|nitro)\.json",
                marker=r"types/nitro(?:-config|-imports|-routes)?\.d\.ts",
                seconds_after=0.1,
            ),
        ),
    ),
    Row(
        "SvelteKit",
        names=(".svelte-kit",),
        project=_PACKAGE_JSON,
        evidence=("generated",),
        rules=(
            Built(
                rf"(?:output|generated|types)/{_BUNDLED}|generated/root\.svelte|tsconfig\.json"
                r"|output/\w+/_app/immutable/assets/[^/]+\.[\w-]{8}\.\w+"
                r"|(?:(?:non-)?ambient|env)\.d\.ts",
                marker=r"output/server/manifest\.js|generated/server/internal\.js",
                seconds_after=0.1,
            ),
        ),
    ),
    Row(
        "Angular",
        names=(".angular",),
        project=("angular.json", "nx.json"),
        evidence=("cache",),
        rules=(
            Named(
                r"cache/\d[^/]*/(?:[^/]+/)?(?:angular-webpack/[0-9a-f]+/(?:\d+"
                r"|index)\.pack(?:\.old)?"
                r"|babel-webpack/[0-9a-f]{32,}\.json|angular-compiler\.db(?:-lock)?|\.tsbuildinfo)"
            ),
            Built(
                r"cache/\d[^/]*/(?:[^/]+/)?vite/deps(?:_ssr)?/(?:[^/]+\.js(?:\.map)?"
                r"|package\.json)",
                marker=r"cache/\d[^/]*/(?:[^/]+/)?vite/deps(?:_ssr)?/_metadata\.json",
            ),
        ),
    ),
    Row(
        "Parcel",
        names=(".parcel-cache",),
        project=_PACKAGE_JSON,
        rules=(
            Named(
                rf"(?:data|lock)\.mdb|(?:\w+-)?{_SHORT_HASH}(?:-\w*Graph)?(?:-\d+)*"
                rf"|(?:snapshot-)?{_SHORT_HASH}\.txt"
            ),
        ),
    ),
    Row(
        "Turborepo",
        names=(".turbo",),
        project=_PACKAGE_JSON,
        rules=(Named(rf"cache/{_SHORT_HASH}(?:\.tar\.zst|-meta\.json|-manifest\.json)|turbo-[^/]+\.log"),),
    ),
    Row(
        "Expo",
        names=(".expo",),
        project=_PACKAGE_JSON,
        evidence=("web/cache", "types/router.d.ts"),
        rules=(Named(r"web/cache/\w+/images/[\w-]+/[\w-]+-[0-9a-f]{64}[^/]*/[^/]+\.png|types/router\.d\.ts"),),
    ),
)

_PYTHON = (
    Row(
        "Python",
        evidence=("pyvenv.cfg",),
        reader=virtualenv.read,
        usual_names=(".venv",),
        if_unproved="its pyvenv.cfg is missing; make the environment again, or remove it yourself",
    ),
    Row("Python", names=("__pycache__",), rules=(Named(r"[^/]+\.pyc"),)),
    Row(
        "pytest",
        names=(".pytest_cache",),
        evidence=(TAG,),
        rules=(Named(rf"{_TAGS}|README\.md|v/cache/(?:nodeids|lastfailed|stepwise)"),),
        markers=_TAG_FILES,
    ),
    Row(
        "Ruff",
        names=(".ruff_cache",),
        evidence=(TAG,),
        rules=(Named(rf"{_TAGS}|[\d.]+/\d+|content/[0-9a-f]+"),),
        markers=_TAG_FILES,
    ),
    Row(
        "mypy",
        names=(".mypy_cache",),
        evidence=(TAG,),
        rules=(
            Named(
                rf"{_TAGS}|missing_stubs|\d+\.\d+/(?:.+\.(?:data|meta|meta_ex)\.(?:json|ff)"
                r"|@plugins_snapshot\.json|cache(?:\.\d+)?\.db)"
            ),
        ),
        markers=_TAG_FILES,
    ),
    Row(
        "tox",
        names=(".tox",),
        evidence=("*/pyvenv.cfg",),
        rules=(
            environments.virtual,
            Named(rf"{_TAGS}|[^/]+/(?:\.tox-info\.json|file\.lock|log/\d+-[^/]+\.log)"),
        ),
        leftovers_break_install=True,
    ),
    Row(
        "nox",
        names=(".nox",),
        evidence=("*/pyvenv.cfg",),
        rules=(environments.virtual, Named(_TAGS)),
        leftovers_break_install=True,
    ),
    Row(
        "pixi",
        names=(".pixi",),
        project=("pixi.toml", "pixi.lock"),
        evidence=("envs/*/conda-meta",),
        rules=(
            environments.conda,
            Named(
                rf"(?:envs/[^/]+/)?(?:{_TAGS})|\.condapackageignore"
                r"|envs/[^/]+/conda-meta/(?:history|pixi|pixi_env_prefix"
                r"|\.pixi-environment-fingerprint)"
            ),
        ),
        rebuild="pixi install --all",
        leftovers_break_install=True,
    ),
    # A checkpoint that differs from its notebook is an earlier version, and may be the only one.
    Row(
        "Jupyter",
        names=(".ipynb_checkpoints",),
        project=("*.ipynb",),
        rules=(Copied(r"([^/]+)-checkpoint(\.\w+)", r"\1\2"),),
    ),
)

_CLASSES = r".+\.(?:class|kotlin_module|tasty)"
_ANDROID = (
    r"intermediates/.+\.(?:class|jar|dex|flat|so|bin|ap_|aar|arsc|pb|json|xml|dill|properties)"
    r"|kotlin/\w+/(?:cacheable|local-state|classpath-snapshot)/.+\.(?:bin|tab)[\w.]*"
    rf"|tmp/kotlin-classes/{_CLASSES}"
)
_GRADLE_STORE = (
    r"fileHashes|resourceHashesCache|(?:execution|task)History|outputFiles|last-build|expanded"
    r"|(?:\w+-)?checksums|buildOutputCleanup|dependencies-accessors|(?:class|jar)Analysis"
    r"|javaCompile"
)
_JVM = (
    Row(
        "Gradle",
        names=("build",),
        project=(jvm.GRADLE_HISTORY,),
        project_may_be_above=True,
        evidence=("classes/*/main", "tmp/compile*", "tmp/jar", "intermediates", "kotlin/compile*"),
        rules=(
            jvm.BuiltByGradle(
                rf"classes/{_CLASSES}|tmp/\w+/(?:previous-compilation-data\.bin|MANIFEST\.MF)"
                rf"|{_ANDROID}"
                r"|test-results/\w+/(?:TEST-[^/]+\.xml|binary/[\w-]+\.bin(?:\.idx)?)"
                r"|reports/tests/.+\.(?:html|css|js)"
            ),
            jvm.gradle_archives,
            jvm.gradle_resources,
        ),
        rebuild=jvm.gradle_command,
    ),
    Row(
        "Gradle",
        names=(".gradle",),
        project=("settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"),
        evidence=("buildOutputCleanup", "*/fileHashes"),
        rules=(
            Named(
                r"(?:\d[^/]*/[\w-]+|buildOutputCleanup|checksums"
                rf"|noVersion)/(?:{_GRADLE_STORE})\.(?:bin|lock)"
                r"|(?:[^/]+/){1,2}gc\.properties|buildOutputCleanup/cache\.properties"
                r"|file-system\.probe"
                r"|configuration-cache/(?:[\w-]{20,}/[^/]+\.bin|configuration-cache\.lock)"
            ),
        ),
    ),
    Row(
        "Maven",
        names=("target",),
        project=("pom.xml",),
        evidence=("maven-status", "maven-archiver"),
        rules=(
            Built(
                rf"(?:test-)?classes/{_CLASSES}",
                marker=r"maven-status/.+/(?:created|input)Files\.lst",
            ),
            Copied(r"classes/(.+)", r"src/main/resources/\1"),
            Copied(r"test-classes/(.+)", r"src/test/resources/\1"),
            jvm.maven_archives,
        ),
        rebuild=jvm.maven_command,
        if_unproved="it lacks Maven's record of a build; move your own files out and run `mvn clean`",
    ),
    Row(
        "sbt",
        names=("project/target", "target"),
        project=("build.sbt",),
        project_may_be_above=True,
        evidence=("streams",),
        rules=(
            Built(
                rf"(?:scala-[^/]+/(?:sbt-[^/]+/)?)?(?:(?:test-)?classes/{_CLASSES}"
                r"|(?:test-)?zinc/inc_compile[^/]*\.zip|sync/copy-resource"
                r"|update/update_cache[^/]*/(?:inputs|output))"
                r"|config-classes/\$[^/]+\.(?:class|cache)"
                r"|streams/.+/(?:inputs?|outputs?|previous|(?:in|out)put_dsp|(?:in|out)-cache)",
                marker=r"streams/.+/streams/(?:out|export)",
            ),
            Copied(r"scala-[^/]+/classes/(.+)", r"src/main/resources/\1"),
        ),
        rebuild="sbt compile",
    ),
)

_GHC = (
    r".+\.(?:(?:dyn_|p_)?(?:o|hi)|hie)|.+/libHS[^/]+\.(?:a|so|dylib)|.+/setup-config"
    r"|.+/autogen/(?:(?:Paths|PackageInfo)_\w+\.hs|cabal_macros\.h)"
    r"|(?:.+/)?(?:package\.conf\.inplace|pkgdb|packagedb/[^/]+)/(?:[^/]+\.conf"
    r"|package\.cache(?:\.lock)?)"
)
_NATIVE = (
    Row(
        "Cargo",
        project=("Cargo.toml",),
        evidence=(TAG,),
        reader=cargo.read,
        usual_names=("target",),
        if_unproved="it lacks Cargo's CACHEDIR.TAG; move your own files out and run `cargo clean`",
    ),
    Row(
        "CMake",
        project=("CMakeLists.txt",),
        project_may_be_above=True,
        evidence=("CMakeCache.txt",),
        rules=(cmake.generated, cmake.built_by_make, cmake.built_by_ninja),
        rebuild=cmake.rebuild,
    ),
    Row(
        ".NET",
        names=("bin",),
        project=dotnet.PROJECTS,
        evidence=("../obj/project.assets.json",),
        rules=(dotnet.listed,),
        rebuild=dotnet.rebuild,
    ),
    Row(
        ".NET",
        names=("obj",),
        project=dotnet.PROJECTS,
        evidence=("project.assets.json",),
        rules=(
            dotnet.listed,
            Built(
                r"project\.assets\.json|[^/]+\.nuget\.(?:g\.props|g\.targets|dgspec\.json)"
                r"|[^/]+/.+(?:\.GlobalUsings\.g\.cs|\.AssemblyAttributes\.[a-z]{2}|\.assets\.cache"
                r"|/apphost)",
                marker=r"project\.nuget\.cache|[^/]+/.+\.FileListAbsolute\.txt",
                seconds_after=0.1,
            ),
        ),
        rebuild=dotnet.rebuild,
    ),
    Row(
        "Swift",
        names=(".build",),
        project=("Package.swift",),
        evidence=("workspace-state.json", "build.db"),
        rules=(
            Built(
                r"(?:index-build/)?\w+-\w+-[^/]+/(?:debug|release)/(?:description\.json"
                r"|index/store/v\d+/.+"
                r"|.+\.(?:o|d|dia|pcm|swiftmodule|swiftdoc|swiftsourceinfo|swiftdeps~?|priors"
                r"|modulemap"
                r"|abi\.json|LinkFileList)|[^/]+\.build/(?:sources|output-file-map\.json"
                r"|.+-Swift\.h))"
                r"|(?:debug|release|plugin-tools)\.yaml",
                programs=r"(?:index-build/)?\w+-\w+-[^/]+/(?:debug|release)/.+",
                marker=r"(?:[^/]+/){0,2}build\.db",
            ),
            Links("debug|release"),
        ),
        rebuild="swift build",
    ),
    Row(
        "CocoaPods",
        names=("Pods",),
        project=("Podfile",),
        evidence=("Manifest.lock",),
        rules=(
            Unpacked(r"([^/]+)", record="Manifest.lock", marker=r"Manifest\.lock"),
            Built(
                r"Target Support Files/[^/]+/[^/]+\.(?:xcconfig|modulemap|plist|xcfilelist"
                r"|markdown)"
                r"|Target Support Files/[^/]+/[^/]+-(?:dummy\.m|prefix\.pch|umbrella\.h"
                r"|(?:xc)?frameworks\.sh|resources\.sh)"
                r"|Local Podspecs/[^/]+\.podspec\.json|Pods\.xcodeproj/project\.pbxproj",
                marker=r"Manifest\.lock",
            ),
            Links(r"Headers/(?:Public|Private)/.+"),
        ),
        rebuild="pod install",
        leftovers_break_install=True,
        if_unproved="its Manifest.lock is missing; run `pod install` to renew it",
    ),
    Row(
        "Zig",
        names=(".zig-cache", "zig-cache"),
        project=("build.zig",),
        evidence=("h",),
        rules=(
            Built(
                rf"o/{_MD5}/(?:[^/]+\.(?:o|d)|(?:dependencies|cimport|builtin)\.zig)",
                programs=rf"o/{_MD5}/[^/]+",
                marker=rf"h/(?:{_MD5}\.txt|timestamp)",
                seconds_after=0.4,
            ),
            Named(rf"z/{_MD5}"),
        ),
        rebuild="zig build",
    ),
    Row(
        "Zig",
        names=("zig-out",),
        project=("build.zig",),
        evidence=("../.zig-cache/o", "../zig-cache/o"),
        rules=(Installed(r"(?:bin|lib)/[^/]+", originals=(".zig-cache/o/*", "zig-cache/o/*")),),
        rebuild="zig build",
    ),
    Row(
        "Cabal",
        names=("dist-newstyle",),
        project=("cabal.project", "*.cabal"),
        evidence=("cache/plan.json", "cache/config"),
        rules=(
            Built(
                rf"(?=build/|packagedb/)(?:{_GHC})|build/.+/cache/config"
                r"|cache/(?:config|compiler|source-hashes|plan\.json"
                r"|(?:solver|elaborated|improved)-plan)",
                programs=r"build/.+/build/([^/]+)/\1",
                marker=r"cache/up-to-date|build/.+/cache/(?:build|registration)",
            ),
        ),
        rebuild="cabal build all",
        if_unproved="it lacks Cabal's build plan; move your own files out and run `cabal clean`",
    ),
    Row(
        "Stack",
        names=(".stack-work",),
        project=("stack.yaml",),
        project_may_be_above=True,
        evidence=("stack.sqlite3", "dist/*/*/setup-config"),
        rules=(
            Built(
                rf"(?=dist/|install/)(?:{_GHC})|stack\.sqlite3\.pantry-write-lock"
                r"|dist/[^/]+/[^/]+/(?:build-lock"
                r"|stack-(?:cabal-mod|setup-config-mod|project-root))",
                programs=r"dist/.+/build/([^/]+)/\1|install/.+/bin/[^/]+",
                marker=r"stack\.sqlite3|dist/.+/stack-build-caches/[0-9a-f]+/(?:lib|(?:exe|test|bench)-[^/]+)",
            ),
        ),
        rebuild="stack build",
        if_unproved="it lacks Stack's record of a build; move your own files out and run `stack purge`",
    ),
)

_MIX_LIBRARY = r"(?:build/)?[^/]+/lib/[^/]+"
_MIX_RULES = (
    Built(
        rf"{_MIX_LIBRARY}/(?:ebin|consolidated|\.mix/consolidated)/[^/]+\.(?:beam|app)"
        r"|(?:build/)?[^/]+/consolidated/[^/]+\.beam",
        marker=rf"(?:{_MIX_LIBRARY}|[^/]+)/\.mix/compile\.\w+",
    ),
    Links(rf"{_MIX_LIBRARY}/(?:priv|src|include|ebin)"),
)
_MIX = "mix deps.get && mix compile"
_OTHER_LANGUAGES = (
    Row(
        "Elixir",
        names=("_build",),
        project=("mix.exs",),
        evidence=("*/lib/*/.mix",),
        rules=_MIX_RULES,
        rebuild=_MIX,
        if_unproved="it lacks Mix's record of a build; run `mix compile` to renew it",
    ),
    Row(
        "Elixir",
        names=("deps",),
        project=("mix.exs",),
        evidence=("*/.hex",),
        rules=(Unpacked(r"([^/]+)", record="../mix.lock", marker=r"[^/]+/\.(?:hex|fetch)"),),
        rebuild=_MIX,
        leftovers_break_install=True,
    ),
    Row(
        "ElixirLS",
        names=(".elixir_ls",),
        project=("mix.exs",),
        evidence=("build/*/lib",),
        rules=_MIX_RULES,
    ),
    Row(
        "Pub",
        names=(".dart_tool",),
        project=("pubspec.yaml",),
        evidence=("package_config.json",),
        rules=(
            Built(
                r"package_config_subset|package_graph\.json|version",
                r"package_config\.json",
                seconds_after=0.1,
            ),
            Named(
                r"pub/bin/\w+/[^/]+\.snapshot|test/incremental_kernel\.[\w=-]+"
                rf"|flutter_build/{_MD5}/(?:[^/]+\.(?:dill|stamp|d)|\.filecache|outputs\.json"
                r"|(?:[^/]+/)?app\.so)"
            ),
        ),
        rebuild="dart pub get",
        if_unproved="its package_config.json is missing; run `dart pub get` to renew it",
    ),
    Row(
        "Flutter",
        names=("build",),
        project=("pubspec.yaml",),
        evidence=(".last_build_id", "*.cache.dill*", "test_cache/build", "app/intermediates/flutter"),
        rules=(
            Named(rf"(?:test_cache/build/)?(?:{_MD5}\.)?cache\.dill(?:\.track\.dill)?|\.last_build_id"),
            jvm.BuiltByGradle(rf"[^/]+/(?:{_ANDROID})", build_root="android"),
        ),
    ),
    Row(
        "Composer",
        names=("vendor",),
        project=("composer.json",),
        evidence=("composer/installed.json",),
        rules=(
            Unpacked(
                r"([^/]+/[^/]+)",
                record="composer/installed.json",
                marker=r"composer/installed\.json",
            ),
            Built(
                r"autoload\.php|composer/(?:autoload_[a-z0-9]+|installed|InstalledVersions"
                r"|ClassLoader"
                r"|platform_check|include_paths)\.php",
                marker=r"composer/(?:installed\.json|LICENSE)",
                seconds_after=0.1,
            ),
            Signed(
                r"bin/[^/]+",
                b"Proxy PHP file generated by Composer",
                marker=r"composer/installed\.json",
            ),
        ),
        rebuild="composer install",
        leftovers_break_install=True,
        if_unproved="its composer/installed.json is missing; run `composer install` to renew it",
    ),
    Row(
        "Terraform",
        names=(".terraform",),
        project=(terraform.LOCKFILE,),
        evidence=("providers",),
        rules=(terraform.providers, Links(terraform.PACKAGE), Named(terraform.PACKAGE_LOCK)),
        rebuild=terraform.rebuild,
    ),
)

_UNITY_DATABASE = r"(?:Artifact|SourceAsset)DB(?:-lock)?|assetDatabase3"
_IMPORTED_BY_GODOT = rf"[^/]+-{_MD5}\.[\w.]+"
_GAME_ENGINES = (
    Row(
        "Unity",
        names=("Library",),
        project=("ProjectSettings/ProjectVersion.txt",),
        evidence=("ArtifactDB", "assetDatabase3"),
        rules=(
            Named(rf"(?:Artifacts|metadata)/[0-9a-f]{{2}}/{_MD5}(?:\.info)?|ShaderCache/.*{_MD5}\.bin"),
            Built(
                r"(?:ScriptAssemblies|PlayerScriptAssemblies|BurstCache|Bee)/"
                r".+\.(?:dll|pdb|o|obj|so|dylib|bundle|rsp2?|mvfrm|dag|traceevents)"
                r"|ShaderCache\.db",
                marker=_UNITY_DATABASE,
            ),
            Unpacked(
                r"PackageCache/([^/@]+)@[^/]+",
                record="../Packages/packages-lock.json",
                marker=_UNITY_DATABASE,
            ),
        ),
        if_unproved="its asset database is missing; open the project in Unity to renew it",
    ),
    Row(
        "Godot",
        names=(".godot",),
        project=("project.godot",),
        evidence=("imported", "uid_cache.bin"),
        rules=(
            Built(f"imported/{_IMPORTED_BY_GODOT}", marker=rf"imported/[^/]+-{_MD5}\.md5"),
            Named(
                r"shader_cache/\w+/[0-9a-f]+/[0-9a-f]+(?:\.\w+)?\.cache"
                r"|editor/filesystem_(?:cache|update)\d+"
                r"|uid_cache\.bin|(?:global_script_class|scene_groups)_cache\.cfg|\.gdignore"
            ),
        ),
    ),
    Row(
        "Godot",
        names=(".import",),
        project=("project.godot",),
        evidence=("*.md5",),
        rules=(Built(_IMPORTED_BY_GODOT, marker=rf"[^/]+-{_MD5}\.md5"),),
    ),
    Row(
        "Unreal",
        names=("Intermediate",),
        project=("*.uproject",),
        evidence=("Build",),
        rules=(
            Built(
                r"Build/.+\.(?:o|obj|d|pch|gch|rsp|response|dep\.json|generated\.h|gen\.cpp)",
                marker=r"Build/.+/(?:Makefile|ActionHistory|DependencyCache|SourceFileCache)\.(?:bin|dat)",
            ),
            Named(r"CachedAssetRegistry(?:_\d+)?\.bin"),
        ),
    ),
    Row("Unreal", names=("DerivedDataCache",), project=("*.uproject",), rules=(Named(r".+\.udd"),)),
)

CATALOGUE = (*_NODE, *_PYTHON, *_NATIVE, *_JVM, *_OTHER_LANGUAGES, *_GAME_ENGINES)
