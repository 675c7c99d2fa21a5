# shellcheck shell=bash
# Sourced by the scripts that build libraries themselves: fetches Debian's source packages.

list_source_archives() {
  # shellcheck disable=SC2016 # apt's own placeholders
  apt-get indextargets --format '$(ORIGIN) $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Identifier: Packages' |
    awk '($1 == "Debian" || $1 == "Ubuntu") && ($4 == "main" || $4 == "universe") { print "deb-src", $2, $3, $4 }' | sort -u
}

# Unpacks the packages that follow FOLDER into FOLDER/source. apt gets lists and state of its own there, so that the
# system's stay as they are.
fetch_sources() (
  local folder=$1 package version
  local apt=(-o Dir::Etc::SourceList="$folder/apt/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o Dir::State::Lists="$folder/apt/lists" -o Dir::Cache="$folder/apt" -o APT::Sandbox::User="$(id -un)")
  shift
  mkdir -p "$folder"/{apt/lists/partial,source}
  [[ -n $(list_source_archives) ]] || update_package_lists
  list_source_archives >"$folder/apt/sources.list"
  apt-get "${apt[@]}" -qq update
  cd "$folder/source" || return
  for package in "$@"; do
    # Newest first; a mirror may list a source that it does not hold.
    for version in $(apt-cache "${apt[@]}" showsrc --only-source "$package" | sed -n 's/^Version: //p' | sort -ruV); do
      apt-get "${apt[@]}" -qq source "$package=$version" && continue 2
      echo "$package $version cannot be fetched; trying an older one"
    done
    return 1
  done
)
