"""Faulty copies of ref/marking.h, each made by one search and replace on the shipped text."""

# Name: (text that occurs exactly once, its replacement).
FAULTS = {
    "awaits_itself": ("m_.Await(key, ephemeron);", "m_.Await(ephemeron, ephemeron);"),
    "drops_deferred_references": ("m_.RetryDeferred();", ""),
    "follows_weak_as_soft": ("&& strength_ <= Strength::kWeak", "&& strength_ <= Strength::kSoft"),
    "ignores_soft": ("&& strength_ <= Strength::kSoft", "&& strength_ <= Strength::kWeak"),
    "keeps_phantom_referents": ("strength_ <= Strength::kPhantom", "strength_ <= Strength::kFinal"),
    "keeps_value_of_dead_key": ("m_.Await(key, ephemeron);", "Shade(value);"),
    "marks_everything_strong": ("m_.Mark(word, strength_);", "m_.Mark(word, Strength::kStrong);"),
    "never_wakes": ("m_.Wake(word);", ""),
    "scans_the_referent": ("IndexOf(kReferentSlot + 1)", "IndexOf(kReferentSlot)"),
    "skips_ephemeron_field": ("kEphemeronValueSlot + 1", "kEphemeronValueSlot + 2"),
    "skips_every_other_slot": ("index + 1", "index + 2"),
    "skips_first_slot": ("m_.IndexOf(0)", "m_.IndexOf(1)"),
    "skips_last_slot": ("index < m_.SlotCount", "index + 1 < m_.SlotCount"),
    "stops_a_strength_early": ("strength < weakest", "strength <= weakest"),
    "stops_with_ephemerons_left": (" || m_.HasEphemeron()", ""),
}

_PLANT = """
set -eu
text=$(grep -v TENURE_REF_MARKING_H_ "$1")
exec >"$2"
shift 2
list=
while (($#)); do
  name=$1 old=$2 new=$3
  shift 3
  before=${text%%"$old"*} after=${text#*"$old"}
  if [[ $text != *"$old"* || $after == *"$old"* ]]; then
    echo "fault $name: '$old' must occur exactly once in the header" >&2
    exit 1
  fi
  # Only the first copy, before which the list is empty, keeps its includes.
  echo "$before$new$after" | sed "s/namespace tenure::ref/&::$name/; ${list:+/^#include/d}"
  list+=" X($name)"
done
echo "#define TENURE_FOR_EACH_FAULT(X)$list"
"""

def _faulty_header_impl(ctx):
    arguments = [ctx.file.header.path, ctx.outputs.out.path]
    for name, (old, new) in FAULTS.items():
        arguments += [name, old, new]
    ctx.actions.run_shell(
        inputs = [ctx.file.header],
        outputs = [ctx.outputs.out],
        command = _PLANT,
        arguments = arguments,
        use_default_shell_env = True,
    )

faulty_header = rule(
    _faulty_header_impl,
    doc = "Writes every faulty copy into one header, each in the namespace tenure::ref::NAME.",
    attrs = {
        "header": attr.label(allow_single_file = True, mandatory = True),
        "out": attr.output(mandatory = True),
    },
)
