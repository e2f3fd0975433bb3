"""The words by which secrets are judged, in lower case. Model-written.

In a label, `_` stands for a space, a hyphen, an underscore or nothing. A `*` at either end lets other letters join it
there, as in `PGPASSWORD` or `şifrem`. Scripts without capitals need no `*`.
"""

# What a person chooses, so it may be a plain word.
ENGLISH_PASSWORDS = "*pass_word *passwd *pass_phrase passcode *pwd *pw pword pswd passw psk security_answer"
PASSWORDS = """
    *pass *passwort *passwörter *kennwort *wachtwoord *lösenord* *passord* adgangskode* salasana* jelsz*
    contraseña contrasena contrasenya clave senha palavra_passe mot_de_passe mdp parola* parolă hasło haslo hasła
    heslo lozink* şifre* sifre* kata_sandi* sandi sandinya kata_laluan mật_khẩu mat_khau nenosiri nywila
    парол* лозинк* κωδικός_πρόσβασης κωδικός סיסמ
    密码 密碼 口令 パスワード パスフレーズ パスコード 비밀번호 비번 패스워드 암호 รหัสผ่าน
    पासवर्ड পাসওয়ার্ড கடவுச்சொல் పాస్‌వర్డ్ پاسورڈ پاس_ورڈ
    كلمة_المرور كلمة_السر كلمة_مرور كلمة_سر باسورد باسوورد الرقم_السري
    رمز_المرور رمز_عبور گذرواژه پسورد
"""
# A few digits.
PINS = """
    pin pin_code pin_number puk cvv cvv2 cvc cvc2 security_code geheimzahl code_secret code_confidentiel
    alarm_code door_code gate_code garage_code keypad_code lock_code lockbox_code padlock_code safe_code
    пин пин_код 暗証番号 セキュリティコード 安全码 पिन
"""
# What a program generates.
KEYS = """
    *secret *token *api_key access_key secret_key private_key priv_key auth_key account_key app_key application_key
    signing_key encryption_key master_key license_key licence_key product_key subscription_key shared_key preshared_key
    client_key admin_key service_key role_key unseal_key activation_key stream_key setup_key api_hash credential bearer
    clave_api clave_de_api clave_secreta clave_privada clave_de_acceso chave_api chave_de_api chave_da_api
    chave_secreta chave_privada chave_de_acesso clé_api clé_d'api clé_secrète clé_privée jeton chiave_api
    api_schlüssel api_anahtar* kunci_api khóa_api токен* api_ключ* ключ_api секретный_ключ
    密钥 密鑰 秘钥 私钥 金鑰 令牌 apiキー 秘密鍵 トークン シークレット アクセスキー api_키 토큰 시크릿 비밀_키
    टोकन api_कुंजी مفتاح_api توكن رمز_الوصول
"""
# Words with other meanings too, which count only beside a value that is plainly generated.
HINTS = """
    key auth authorization pat salt pepper hmac totp 2fa appid session session_id sessid phpsessid jsessionid cookie
    *schlüssel llave secreto chave segredo clé chiave segreto sleutel klucz anahtar* kunci* khóa khoá ключ* секрет*
    キー مفتاح कुंजी
"""
# What introduces a user's name and a password together.
LOGINS = """
    login log_in logon sign_in creds credentials zugangsdaten identifiants credenciales credenciais credenziali логин
    log_into sign_into get_into wifi wi_fi wlan
"""
SEED_PHRASES = """
    seed mnemonic recovery_phrase recovery_words secret_phrase backup_phrase 12_words 24_words wallet metamask trezor
    semilla semente frase_de_recupera* phrase_de_récupération wiederherstellungsphrase сид мнемони* кошел*
    助记词 助記詞 シードフレーズ リカバリーフレーズ ニーモニック 시드 복구_구문 니모닉
"""
RECOVERY_CODES = """
    recovery_code recovery_key backup_code scratch_code emergency_code one_time_code 2fa_code
    códigos_de_recupera* código_de_recupera* códigos_de_respaldo códigos_de_backup codes_de_secours
    codes_de_récupération wiederherstellungscode* codici_di_recupero codici_di_backup kurtarma_kod* yedek_kod*
    kode_pemulihan kode_cadangan mã_khôi_phục mã_dự_phòng резервные_коды коды_восстановления
    恢复码 恢复代码 备用码 备用验证码 リカバリーコード バックアップコード 복구_코드 백업_코드 رموز_الاسترداد रिकवरी_कोड
"""


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# Before a label, these make it something else: a public key, a boarding pass.
NOT_SECRET_BEFORE = _words("""
    public pub publishable host site sort cache partition foreign idempotency routing object s3 row dedup lookup
    page next continuation pagination cursor sync max min num eos bos pad unk cls sep mask design gpg pgp recipient
    boarding bus day season ski mountain first second by com sur tres over under gpio led postal area
    gate recv socket
    öffentliche öffentlicher публичный открытый
""")
# After a label, these make it a fact about a secret: `PASSWORD_MIN_LENGTH`, "password manager".
NOT_SECRET_AFTER = _words("""
    id ids name names file filename path dir url uri endpoint host port type kind format length len size min max count
    limit usage policy rules regex pattern field input label placeholder prompt hint header prefix ref arn env var
    version algorithm alg encoder method mode provider manager expiry expires expiration ttl lifetime timeout age
    error message strength fingerprint thumbprint address contract rotation requirements publique pública pubblica
""")
# The same, but only at the end of a name: "password changed to …" does give one.
NOT_SECRET_IN_NAMES = _words("""
    reset changed updated created at required enabled command cmd stdin authentication hash
    encryption encoding cipher scheme hasher hashers digest backend store strategy class validator validators template
    rounds iterations cost attempts retries interval days seconds ms history complexity charset
    icon color title text selector route table column attribute audience issuer scope region
""")
# After a label, these leave it as it is: `DB_PASSWORD_PROD`.
QUALIFIERS = _words("prod production staging dev test live old new base data value plain b64 base64 hex admin root")
# Before a value, these say that it names something and is no secret.
IDENTIFYING = _words("""
    id ids uuid guid sid kid commit sha sha1 sha256 sha512 md5 hash digest checksum fingerprint thumbprint etag revision
    version build ticket issue case order ref reference request trace serial model error code address contract tx
    user username name named called email host hostname server ssid network database db branch tag image file bucket
    public pubkey publickey rsa ed25519 nistp256 integrity algorithm format type example like e.g as
    usuario usuário utilisateur benutzer benutzername utente логин пользователь
""")
# Before a name such as Office365, where a password would not stand.
PREPOSITIONS = _words("""
    for of on in at to from with by via the a an my our your his her their
    für von van voor auf im bei de del da do di du para por pour sur en em no na от для на в к untuk cho của
""")
# What links a label to its value in a sentence.
ENGLISH_VERBS = _words("is was 's ’s to now still be")
VERBS = ENGLISH_VERBS | _words("""
    are it's its it’s use try ist lautet war es era sería est c'est é è e' er är jest это будет теперь adalah yaitu là
    هي هو है hai
""")
# After a secret was mentioned, these go on to give one's own: "it wants a PIN, mine is …".
MINE = _words("mine ours meins meine meiner mía mío mia mio minha meu mien mienne мой")
# What people ask of a password that they have just named.
VERDICTS = _words("""
    strong weak good safe secure ok okay decent guessable sicher sicheres gutes starkes segura buena boa forte fuerte
    bon sûr sicura buona veilig sterk dobre silne güçlü надёжный надежный хороший
""")
# What people do with one: "I typed … but the password was refused".
ATTEMPTS = _words("typed tried entered pasted probé puse digitei tapé ввёл ввел ввела")
# In "is … safe without a password?", the verdict is on something else.
WITH_OR_WITHOUT = _words("with without mit ohne con sin com sem avec sans senza met zonder с без")
# Before a name such as Maria_1990, these say that it is a user's.
ACCOUNTS = _words("account profile login konto cuenta conta compte аккаунта пользователя логина сети")
# No passphrase or seed phrase has these, and nearly every sentence has one.
FUNCTION_WORDS = _words("""
    a an the and or but not nor no yes of in on at to for from by with as if so is are was were be been being has had
    does did do should would could it its my your our their his her she he we i me him them these those than which who
    why how some each too very don't isn't der die das und nicht ist los las del que por con una les des est pas pour
""")
# What people say of a password, where one could stand.
DESCRIPTIONS = FUNCTION_WORDS | _words("""
    this that there here what when where they you mine yours ours theirs one two any all both either neither none
    correct incorrect valid invalid secure insecure wrong right weak weaker strong stronger long longer short shorter
    empty blank safe unsafe fine good better best great bad worse worst okay same different similar simple easy hard
    complex unique known unknown forgotten forgot lost stolen gone reset sent set unset given taken broken written shown
    chosen kept present absent hidden private public enough work login home random default old older new ready done
    necessary unnecessary mandatory temporary important sufficient insufficient obsolete stale current clear unclear
    plain plaintext cleartext text common tough tricky silly dumb stupid awful useless worthless nonsense garbage
    rubbish numeric alphanumeric lowercase uppercase generic basic classic fresh permanent compliant consistent
    above below inside outside online offline elsewhere somewhere nowhere everywhere anywhere upstairs downstairs
    twelve sixteen twenty overkill history
    something nothing anything everything whatever again today tomorrow yesterday soon later never always often first
    use see ask check enter type leave must will can may have least only just more less minimum maximum characters
    letters digits numbers symbols words change update expire contact call send click keep need needs via per please
    flag option argument parameter instead field value prompt input manager policy auto automatic dynamic static
    string number integer boolean varchar bytes object tbd todo n/a same-as-before up-to-date one-time write-only
    vault bitwarden keepass keepassxc lastpass dashlane keychain bcrypt scrypt argon hash someone anyone everyone
    erforderlich vergessen abgelaufen falsch geändert unbekannt geheim keins pflichtfeld leer
    requis obligatoire oublié facultatif inconnu aucun expiré ninguna nenhuma nessuna opcional
    gerekli zorunlu yanlış yok wajib salah kosong opsional wymagane verplicht vereist
""")
