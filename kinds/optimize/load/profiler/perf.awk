# perf prints each sample as a paragraph: an address with its function, and then its source line, for
# each frame. A sample is charged to the innermost frame that is the project's own.
BEGIN { RS = ""; FS = "\n"; root = ENVIRON["PAWL_PROFILE_ROOT"] "/" }
{
  for (at = 1; at < NF; at++) {
    place = $(at + 1)
    sub(/^[ \t]+/, "", place)
    sub(/ \(.*$/, "", place)
    if (index(place, root) != 1 || place !~ /:[0-9]+$/) continue
    place = substr(place, length(root) + 1)
    if (place ~ /^(\.pawl|vendor\/)/) continue
    match(place, /:[0-9]+$/)
    print 1 "\t" substr(place, 1, RSTART - 1) "\t" substr(place, RSTART + 1) "\t" name($at)
    next
  }
  print 1 "\t\t\t" name($1)
}
function name(frame) {
  sub(/^[ \t]*[0-9a-f]+ /, "", frame)
  sub(/ \(inlined\)$/, "", frame)
  return frame
}
