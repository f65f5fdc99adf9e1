# Completion for kcheck, in bash, or in zsh after bashcompinit.
_kcheck() {
  local words='@SUBCOMMANDS@ --help --version' current=${COMP_WORDS[COMP_CWORD]}
  if [ "$COMP_CWORD" -gt 1 ]; then
    words=
    case $current:${COMP_WORDS[1]} in
@OPTIONS@    esac
  fi
  case ${COMP_WORDS[COMP_CWORD - 1]} in
    -d | --device | --against) words='@DEVICES@' ;;
  esac
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -o default -F _kcheck kcheck
