# Check values of a salt and a key, and the format of a partial mask, which bind `table write`.
files:
  contract.yaml: |
    version: 1.0.0
    info: {table_name: t}
    model:
      fields:
        - {name: user, type: string, masking: hash}
        - {name: email, type: string, masking: encrypt}
        - {name: phone, type: string, masking: partial, masking_format: "*{last2}"}
    primary_key: [user]
    materialization: {strategy: merge}
  one.csv: |
    user,email,phone
    ann,ann@example.com,555-0147
  two.csv: |
    user,email,phone
    ann,ann@example.org,555-0182
write: |
  run --source $HERE/one.csv --run-id one
holds:
  SELECT decrypt(email) AS email, phone, "user" FROM {t}: |
    email,phone,user
    ann@example.com,*47,d553f1de9e0ed8b710b5b1df73ec14717b0a46114ecac1ffb0e047dc9114686c
repeat: run --source $HERE/one.csv --run-id one
then: |
  table write t --source $HERE/two.csv
then_holds:
  SELECT decrypt(email) AS email, phone, "user" FROM {t}: |
    email,phone,user
    ann@example.org,*82,d553f1de9e0ed8b710b5b1df73ec14717b0a46114ecac1ffb0e047dc9114686c
