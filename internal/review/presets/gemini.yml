gemini:
  command: "/gemini review"
  aliases: ["@gemini-code-assist review"]
  logins: ["gemini-code-assist[bot]"]
  obeys: users
  reactions: {eyes: working}
  wording:
    ignored-sections: '^\W*using gemini code assist'
    retired: '\b(gemini|consumer|this (app|version|service))\b.*\bhas been sunset'
    quota: '^\W*you(''ve| have) reached your daily quota limit'
    declined: '^\W*gemini is unable to generate a (review|summary)'
    broken: '^\W*gemini encountered an error'
    working: 'i''m currently reviewing this pull request'
    clean:
      - '\bi (have no|do not have any|don''t have any) (\w+ ){0,2}(feedback|comments)( to (provide|offer|add|give))?( (on|for|at) (this|these|the) [\w ]{1,20})?\.?$'
      - '\b(no (\w+ )?feedback (is|was) (being )?(provided|needed|required)|there is no (\w+ )?feedback to provide)( (on|for|at) (this|these|the) [\w ]{1,20})?\.?$'
    aside: '^summary of changes$'
    blocker: '^\[(security-)?(critical|high|medium)\]'
    nit: '^\[low\]'
