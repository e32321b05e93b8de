sandman:
  command: "/sandman review"
  answers-as-actor: true
  obeys: users
  free-prose: true
  reactions: {eyes: working}
  wording:
    ignored-sections: '^previous review progress'
    findings: &against '^(decision: )?changes[_ ]requested\b'
    unfit: *against
    finding-sections: '^(blocking|important)( findings| issues)?( \(\d+\))?:?$'
    nit-sections: '^nits?( \(\d+\))?:?$'
    item: '^\W*(blocking|important|nit)\b ?[\]:(—–-]'
    doubt:
      - all: '^(summary|findings)$'
        none: '^decision\b'
    clean:
      - under: '^decision:?$'
        all: '^(✅ )?approved($|[.!:]| [—–-] )'
        none: '^\W*approved\b.*\b(if|once|after|when|unless|with|pending)\b'
      - '^decision: approved\.?$'
    blocker: '^\W*(blocking|important)\b ?[\]:(—–-]'
    nit: '^\W*nit\b ?[\]:(—–-]'
